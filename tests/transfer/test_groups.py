"""An import is one group of events: one row in the log, and one undo."""

import pytest

from console.errors import UnavailableError
from console.service.models import Draft
from console.transfer import batches
from tests.support.refusals import refused
from tests.support.transfer import counts, curate, exported, imported, write_lines

over_http = pytest.mark.parametrize("backend", ["supabase"])


@pytest.fixture
def file(tmp_path, monkeypatch):
    """Seven lessons, which go in four batches."""
    monkeypatch.setattr(batches, "BATCH_ROWS", 2)
    rows = [{"id": f"row-{n}", "title": f"T{n}", "text": f"Text {n}"} for n in range(7)]
    return write_lines(tmp_path / "{title} 100%.jsonl", rows)


async def titles(service):
    return sorted(lesson.title for lesson in (await service.lessons.page()).lessons)


async def log_rows(service):
    return [(e.summary, e.caveat) for e in (await service.log.page(grouped=True)).events]


def fail_after(gateway, rpc, calls):
    left = iter(range(calls))
    gateway.fault = lambda called: "503" if called == rpc and next(left, None) is None else None


@pytest.mark.parametrize("backend", ["postgres", "supabase"])
async def test_an_import_is_one_row_and_one_undo(team, admin, file):
    await team.write("Mine")
    group_id = (await imported(admin, file)).group_id
    summary = "imported 7 lessons from {title} 100%.jsonl"
    assert await log_rows(admin) == [(summary, None), ("wrote “Mine”", None)]
    assert len((await admin.log.page(group_id=group_id, grouped=True)).events) == 4

    undone = await admin.log.undo()
    assert (undone.group_id, undone.blocked, len(undone.events)) == (group_id, [], 4)
    assert (len(undone.changed_lesson_ids), await titles(admin)) == (7, ["Mine"])
    assert (await log_rows(admin))[:2] == [(f"undid: {summary}", None), (summary, "undone")]
    with refused("cannot_undo", "already undone"):
        await admin.log.undo_group(group_id)
    with refused("cannot_undo", "itself an undo"):
        await admin.log.undo_group(group_id + 4)
    assert counts(await imported(admin, file)) == (7, 0, 0, 0)


async def test_a_later_vote_holds_its_own_lesson_and_not_its_batch(team, admin, member, file):
    await team.write("Mine")
    group_id = (await imported(admin, file)).group_id
    vote = await member.curation.vote("T2", "up")

    [blocked] = (await admin.log.undo()).blocked
    assert (blocked.lesson_id, blocked.title, blocked.obstacle) == (vote.id, "T2", vote.event_id)
    assert await titles(admin) == ["Mine", "T2"]
    assert [caveat for _, caveat in await log_rows(admin)][:3] == [None, None, "partly undone"]
    with refused("cannot_undo", "dev has since voted up “T2”"):
        await admin.log.undo_group(group_id)

    await admin.log.undo()  # goes on to the action before
    assert await titles(admin) == ["T2"]
    await member.log.undo()
    assert (await admin.log.undo_group(group_id)).undone.caveat == "undone"
    assert await titles(admin) == []


async def test_one_event_of_a_group_can_still_be_undone_alone(admin, file):
    group_id = (await imported(admin, file)).group_id
    await admin.log.undo(group_id)
    assert len(await titles(admin)) == 5
    assert len((await admin.log.undo_group(group_id)).events) == 3


async def test_undoing_a_second_import_puts_the_old_texts_back(admin, file):
    first = await imported(admin, file)
    file.write_text(file.read_text().replace("Text 3", "Text three"))
    assert (await imported(admin, file)).group_id not in (None, first.group_id)
    assert (await imported(admin, file)).group_id is None
    await admin.log.undo()
    assert (await admin.lessons.get("T3")).body == "Text 3"
    assert (await admin.log.undo()).blocked == []


async def test_only_an_admin_undoes_an_import(admin, member, new_team, file):
    group_id = (await imported(admin, file)).group_id
    with refused("forbidden"):
        await member.log.undo_group(group_id)
    with refused("not_found"):
        await new_team().admin.log.undo_group(group_id)


async def test_a_lesson_whose_old_ref_is_taken_is_listed_and_the_rest_is_undone(
    team, admin, tmp_path
):
    rows = [{"id": "a", "text": "Old", "source_ref": "one"}, {"id": "b", "text": "Other"}]
    await imported(admin, write_lines(tmp_path / "a", rows[:1]))
    rows[0] |= {"text": "New", "source_ref": "two"}
    group_id = (await imported(admin, write_lines(tmp_path / "a", rows))).group_id
    await team.write("Taker", source_ref="one")
    [blocked] = (await admin.log.undo_group(group_id)).blocked
    assert "already belongs to “Taker”" in blocked.reason
    assert await titles(admin) == ["New", "Taker"]


async def test_an_export_is_undone_and_imported_again_whole(team, new_team, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", 4)
    await curate(team)
    await exported(team.admin, path := tmp_path / "team.jsonl")
    other = new_team().admin
    await imported(other, path)
    before = await titles(other)
    assert (await other.log.undo()).blocked == []
    assert (await titles(other), (await other.inbox.page()).pending) == ([], [])
    await imported(other, path)
    assert (await titles(other), len((await other.inbox.page()).pending)) == (before, 1)


@over_http
@pytest.mark.parametrize("then", ["finish", "undo"])
async def test_an_import_that_was_cut_off_is_finished_or_undone(admin, gateway, file, then):
    admin.session.patience = 0
    fail_after(gateway, "import_lessons", 2)
    with pytest.raises(UnavailableError, match="undo --group 1"):
        await imported(admin, file)
    gateway.fault = lambda rpc: None
    assert await log_rows(admin) == [(f"imported 4 lessons from {file.name}", "unfinished")]

    if then == "undo":
        await admin.log.undo()
        assert await titles(admin) == []
    report = await imported(admin, file)
    assert (report.group_id == 1) == (then == "finish")
    assert (await log_rows(admin))[0] == (f"imported 7 lessons from {file.name}", None)


@over_http
async def test_another_file_of_the_same_name_joins_no_unfinished_import(admin, gateway, file):
    admin.session.patience = 0
    fail_after(gateway, "import_lessons", 2)
    with pytest.raises(UnavailableError):
        await imported(admin, file)
    gateway.fault = lambda rpc: None
    file.write_text(file.read_text().replace("row-", "other-").replace("Text", "Other"))
    assert (await imported(admin, file)).group_id > 1


async def test_a_purge_reaches_the_titles_that_an_undo_reported(team, admin, file):
    secret = await team.write("The vault opens with a plum")
    await imported(admin, file)
    await admin.duplicates.merge(secret, ["T2"])
    assert "plum" in (await admin.log.undo_group(2)).blocked[0].reason
    await admin.curation.purge(secret)
    assert team.sql("select reply from requests where reply::text like '%%plum%%'", []) == []


@over_http
async def test_an_undo_that_was_cut_off_goes_on(admin, gateway, file):
    await admin.writing.remember(Draft(body="Mine"))
    await imported(admin, file)
    admin.session.patience = 0
    fail_after(gateway, "undo_group", 2)
    with pytest.raises(UnavailableError):
        await admin.log.undo()
    gateway.fault = lambda rpc: None
    assert [caveat for _, caveat in await log_rows(admin)] == ["unfinished", "partly undone", None]
    await admin.log.undo()
    assert await titles(admin) == ["Mine"]
    assert [caveat for _, caveat in await log_rows(admin)] == [None, "undone", None]
