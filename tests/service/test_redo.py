import pytest

from console.service.models import Draft
from console.transfer import batches
from tests.support.refusals import refused
from tests.support.transfer import imported, write_lines

on_one_transport = pytest.mark.parametrize("backend", ["postgres"])


async def test_a_vote_is_undone_and_redone_again_and_again_with_its_ledger(team, admin, member):
    lesson = await team.write("Pin base images")
    await member.curation.vote(lesson, "up")
    voted = await admin.lessons.get(lesson)
    for _ in range(2):
        await member.log.undo()
        assert (await admin.lessons.get(lesson)).votes == []
        redone = await member.log.redo()
        assert redone.summary == "redid: voted up “Pin base images”, 0.50 → 0.55"
        assert await admin.lessons.get(lesson) == voted
    log = (await admin.log.page(actor="dev")).events
    assert [event.caveat for event in log] == [None, "redone", "undone", "redone", None]
    with refused("not_found", "nothing to redo"):
        await member.log.redo()
    await member.log.undo(redone.event_id)
    assert (await admin.lessons.get(lesson)).upvotes == 0


@on_one_transport
async def test_a_redo_names_what_is_in_its_way(team, admin, member):
    lesson = await team.write("Pin base images")
    first, second = [(await admin.curation.vote(lesson, "up")).event_id for _ in range(2)]
    await admin.log.undo()
    undo = await admin.log.undo()
    with refused("cannot_undo", f"Redo event {undo.event_id} first"):
        await admin.log.redo(second)
    await member.curation.vote(lesson, "down")
    with refused("cannot_undo", "cannot be redone: dev has since voted down"):
        await admin.log.redo(first)
    await member.log.undo()
    await admin.log.redo(first)
    with refused("cannot_undo", "lead later redid"):
        await member.log.redo()
    await admin.log.redo(second)
    assert (await admin.lessons.get(lesson)).confidence == 0.6


@on_one_transport
async def test_a_decision_is_not_redone_on_a_text_that_has_changed(team, admin):
    lesson = await team.write("Pin base images")
    await admin.curation.remove(lesson)
    await admin.log.undo()
    await admin.writing.edit(lesson, Draft(body="Pin images by digest"))
    with refused("cannot_undo", "has since edited"):
        await admin.log.redo()


@on_one_transport
async def test_a_member_reverses_no_undo_or_redo_of_an_admin(team, admin, member):
    vote = await member.curation.vote(await team.write("Pin base images"), "up")
    await admin.log.undo(vote.event_id)
    with refused("forbidden", "only an admin can redo"):
        await member.log.redo(vote.event_id)
    await admin.log.redo()
    with refused("forbidden", "only an admin can undo"):
        await member.log.undo(vote.event_id)


@on_one_transport
async def test_a_redo_neither_makes_a_copy_nor_skips_review(team, admin, member):
    await member.writing.remember(Draft(body="Cache wheels"))
    await member.log.undo()
    await team.write("Cache wheels")
    with refused("cannot_undo", "would make a copy"):
        await member.log.redo()
    await admin.log.undo()
    await admin.team.configure(review_all=True)
    with refused("forbidden", "now reviews every text"):
        await member.log.redo()


@on_one_transport
async def test_a_purge_erases_what_an_undo_kept_for_a_redo(team, admin):
    lesson = await team.write("Pin base images")
    await admin.curation.reinforce(lesson, "quokka incident")
    await admin.log.undo()
    await admin.writing.edit(lesson, Draft(body="Pin quokka images", tags=["quokka"]))
    await admin.log.undo()
    kept = """select count(*) from changes where replaced::text like '%%quokka%%'
              and team_id = (select team_id from lessons where id = %s)"""
    assert team.sql(kept, [lesson]) == [(2,)]
    await admin.curation.purge(lesson)
    assert team.sql(kept, [lesson]) == [(0,)]
    with refused("cannot_undo", "has since purged"):
        await admin.log.redo()


@on_one_transport
async def test_an_undo_from_before_the_upgrade_says_why_it_is_not_redone(team, admin):
    await team.write("Pin base images")
    undo = await admin.log.undo()
    team.sql(
        "update events set reverses = null where id = %s and lesson_id = %s",
        [undo.event_id, undo.undone.lesson_id],
    )
    assert not (await admin.log.page()).events[0].redoable
    with refused("cannot_undo", "from before the store was upgraded"):
        await admin.log.redo()


async def test_a_groups_undo_is_redone_lesson_by_lesson(admin, tmp_path, monkeypatch):
    async def live():
        return sorted(lesson.body for lesson in (await admin.lessons.page()).rows)

    monkeypatch.setattr(batches, "BATCH_ROWS", 2)
    texts = [f"Text {n}" for n in range(5)]
    file = write_lines(tmp_path / "a.jsonl", [{"text": text} for text in texts])
    await imported(admin, file)
    for _ in range(2):
        await admin.log.undo()
        assert await live() == []
        redone = await admin.log.redo()
        assert redone.summary == "redid: imported 5 lessons from a.jsonl"
        assert (await live(), redone.redone.caveat, len(redone.events)) == (texts, None, 3)

    await admin.log.undo()
    await imported(admin, write_lines(tmp_path / "b.jsonl", [{"text": "Text 1"}]))
    redone = await admin.log.redo(group_id=redone.redone.group.id)
    assert [row.title for row in redone.blocked] == ["Text 1"]
    assert (await live(), redone.redone.caveat) == (texts, "partly undone")
    await admin.log.undo()
    assert await live() == ["Text 1"]


@on_one_transport
async def test_a_purged_text_does_not_come_back_as_a_redone_answer(team, admin, member):
    sent = (await member.writing.remember(Draft(body="Cache wheels"), queue=True)).pending_id
    await admin.inbox.ask(sent, "Which ones?")
    await member.inbox.answer(sent, "These", Draft(body="Cache quokka wheels"))
    await member.log.undo()
    await admin.curation.purge(await team.write("Cache quokka wheels"))
    with refused("cannot_undo", "has since purged"):
        await member.log.redo()
