import pytest

from console.service.models import Draft, Outcome
from console.service.scan import scan

MODEL = "Xenova/all-MiniLM-L6-v2"
STORY = (
    "Checkout failed for customers who had several tabs open. Each tab kept its own copy of the "
    "cart in memory and wrote it back on unload, so the last tab to close overwrote newer items. "
    "Support saw it as vanishing products, and nobody could reproduce it with a single window. "
    "We moved the cart to the server and gave it a version number. A write with an old version is "
    "refused, and the tab then reloads the cart and shows a short notice. The mobile app polls "
    "every 20 seconds, which is enough because people rarely shop on two devices at once. Guest "
    "carts live under a signed cookie and are merged into the account's cart at login. Keep state "
    "that several clients share on the server, and version it."
)
pytestmark = pytest.mark.parametrize("backend", ["postgres"])


@pytest.fixture(params=["none", MODEL], ids=["words", "hybrid"])
def service(request, team):
    return team.service(team.keys["lead"], embedding_model=request.param)


@pytest.fixture
def with_model(team):
    return team.service(team.keys["lead"], embedding_model=MODEL)


async def send(service, *bodies, **fields):
    """The reply to the last."""
    for body in bodies:
        reply = await service.writing.remember(Draft(body=body, **fields))
    return reply


async def test_a_negated_lesson_is_held_as_a_conflict(service):
    reply = await send(
        service, "Retry failed refunds automatically", "Never retry failed refunds automatically"
    )
    [match] = reply.matches
    assert (reply.result, match.verdict) == ("redundant_candidate", "conflict")
    assert match.cause.new_words == ("Never",)


async def test_a_changed_number_is_queued_with_its_mark_and_both_can_stay(service):
    await send(service, "Upload timeout is 30 seconds")
    reply = await service.writing.remember(Draft(body="Upload timeout is 300 seconds"), queue=True)
    assert reply.result == "pending_submitted"
    assert reply.matches[0].cause.new_words == ("300",)
    await service.inbox.approve(reply.pending_id, keep_both=True)
    assert len((await service.lessons.page()).lessons) == 2


async def test_two_denials_about_one_subject_are_both_stored(service):
    reply = await send(
        service,
        "The billing worker does not need Redis",
        "The billing worker does not run on Sundays",
    )
    assert reply.result == "inserted"
    assert [match.verdict for match in reply.related] == ["related"]


async def test_a_far_rewording_is_merged_only_by_hand(service):
    first = await send(service, "Apply migrations before deploying")
    second = await send(service, "Update the schema first, then ship")
    await scan(service)
    assert len((await service.lessons.page()).lessons) == 2
    await service.duplicates.merge(first.id, [second.id])
    assert [lesson.id for lesson in (await service.lessons.page()).lessons] == [first.id]


@pytest.mark.parametrize("again", ["USE THE OLD MAIL RELAY", "Always use our old mail relay"])
async def test_a_removed_text_comes_back_held_with_the_reason(service, again):
    stored = await send(service, "Use the old mail relay")
    await service.curation.remove(stored.id, reason="It was shut down")
    reply = await send(service, again)
    assert reply.conflict_reason == "previously_declined"
    assert reply.matches[0].reason == "It was shut down"


REWORDED = (
    "Keep pull requests small, as reviewers miss bugs in large diffs",
    "Huge diffs hide bugs from the reviewer, so split up your pull request",
)


async def test_a_rewording_is_held_by_meaning(with_model):
    [match] = (await send(with_model, *REWORDED)).matches
    assert (match.match_type, match.verdict) == ("meaning", "duplicate")


async def test_a_scan_lets_the_model_recognise_a_text_rejected_without_it(admin, with_model):
    queued = await admin.writing.remember(Draft(body=REWORDED[0]), queue=True)
    await admin.inbox.reject(queued.pending_id, note="Size is not the trouble")
    assert (await scan(with_model)).embedded == 1
    reply = await send(with_model, REWORDED[1])
    assert reply.matches[0].reason == "Size is not the trouble"


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        (STORY, STORY.replace("who had", "with").replace("Each", "Every"), "duplicate"),
        (STORY, STORY.replace("20 seconds", "2 minutes"), "conflict"),
        (
            "提交代码前必须运行单元测试和静态检查",
            "提交代码之前必须运行单元测试和静态检查",
            "duplicate",
        ),
        ("支付失败后要自动重试", "支付失败后不要自动重试", "conflict"),
    ],
    ids=["long repeat", "long correction", "Chinese repeat", "Chinese correction"],
)
async def test_long_and_chinese_near_repeats_are_held(service, old, new, verdict):
    assert [match.verdict for match in (await send(service, old, new)).matches] == [verdict]


async def test_texts_that_the_model_cannot_read_are_not_taken_for_each_other(with_model):
    reply = await send(with_model, "Очередь писем чистится ночью", "Релизы выходят по вторникам")
    assert (reply.result, reply.related) == ("inserted", [])


async def test_a_small_topic_is_guarded_when_closer_lessons_crowd_other_topics(admin, with_model):
    rows = [{"body": REWORDED[1], "topic": f"BIG-{n}", "import_key": str(n)} for n in range(150)]
    await admin.session.write("import_lessons", Outcome, needs="admin", lessons=rows)
    await scan(with_model)
    reply = await send(with_model, *REWORDED, topic="SMALL")
    assert [match.topic for match in reply.matches] == ["SMALL"]
