"""The past is made by doing things and then moving every clock of the team back."""

import pytest

from console.service.directions import directions
from console.service.models import Draft, LessonFilter
from console.service.scan import scan
from tests.support.console import LONGER, UPLOADS, queued
from tests.support.past import end_sitting, let_days_pass
from tests.support.refusals import refused
from tests.support.transfer import imported, write_lines

one_transport = pytest.mark.parametrize("backend", ["postgres"])


async def series(service, name, days):
    return [getattr(day, name) for day in (await service.lessons.trends(days)).history]


async def words(service, days=7):
    found = directions(await service.lessons.trends(days))
    return {way.subject: (way.now, way.change, way.gap) for way in found}


async def vote_up(service, lesson, times=6):
    for _ in range(times):
        await service.curation.vote(lesson, "up")


async def test_the_backlog_and_the_waits_come_from_the_submissions(team, admin, member):
    first = await queued(member, "Pin base images by digest.")
    second = await queued(member, "Rotate the signing keys.")
    await queued(member, "Subset the web fonts.")
    let_days_pass(team, 1)
    await admin.inbox.approve(first)
    await member.log.undo()  # takes the third row out, with no review
    let_days_pass(team, 3)
    await admin.inbox.reject(second)

    assert await series(admin, "pending", 6) == [None, 3, 1, 1, 1, 0]
    waits = await series(admin, "decision_hours", 5)
    assert [hours and round(hours) for hours in waits] == [None, 24, None, None, 96]
    said = await words(admin, 2)
    assert said["backlog"] == ("0 waiting", "shrinking: 1 → 0", "")
    assert said["decisions"] == ("median 4 d", "slower: 24 h → 4 d", "")
    assert (await words(admin))["backlog"][2].startswith("no history before")


@one_transport
async def test_trust_is_played_back_from_the_log(team, admin, member):
    lesson, unvouched = await team.write(UPLOADS), Draft(body="Subset the web fonts.")
    other = (await member.writing.remember(unvouched)).id
    await vote_up(member, other)
    let_days_pass(team, 1)
    await vote_up(admin, lesson)
    let_days_pass(team, 1)
    await vote_up(admin, other, 1)
    let_days_pass(team, 1)
    await member.writing.edit(other, Draft(body="Subset the web fonts by script."))
    await admin.curation.retire(lesson)
    let_days_pass(team, 1)
    await admin.log.undo()

    assert await series(admin, "lessons", 6) == [None, 2, 2, 2, 1, 2]
    assert await series(admin, "trusted", 6) == [None, 0, 1, 2, 0, 1]
    assert await series(admin, "trusted", 2) == [0, 1]
    assert len((await admin.lessons.page(LessonFilter(trusted=True))).rows) == 1


@one_transport
async def test_a_lesson_is_not_trusted_while_it_was_dormant(team, admin):
    await admin.team.configure(window_days=7)
    await vote_up(admin, lesson := await team.write(UPLOADS))
    let_days_pass(team, 9)
    assert await series(admin, "trusted", 4) == [1, 0, 0, 0]
    await admin.curation.reinforce(lesson, "BUG-1")
    assert await series(admin, "trusted", 4) == [1, 0, 0, 1]


async def test_clusters_are_remembered_through_quiet_days_and_unscanned_days_are_null(team, admin):
    keeper, _ = await team.write(UPLOADS), await team.write(LONGER)
    let_days_pass(team, 1)
    await scan(admin)
    let_days_pass(team, 2)
    assert await series(admin, "conflicts", 5) == [None, None, 1, 1, 1]
    await admin.curation.retire(keeper)
    assert await series(admin, "conflicts", 5) == [None, None, 1, 1, 0]
    assert await series(admin, "duplicates", 5) == [None, None, 0, 0, 0]


@one_transport
async def test_an_import_counts_as_written_and_is_not_scanned(admin, tmp_path):
    rows = [{"text": f"Text {n}", "created_at": "2020-01-01"} for n in range(1200)]
    await imported(admin, write_lines(tmp_path / "a.jsonl", rows))
    stats = await admin.lessons.stats()
    assert (stats.activity[-1].written, stats.scanned) == (1200, False)
    assert await series(admin, "duplicates", 1) == [None]
    assert (await words(admin))["duplicate"] == ("", "", "not scanned: 1,200 lessons")


async def test_what_changed_since_the_last_sitting(team, admin, member):
    assert (await admin.lessons.trends()).since_last_sitting is None
    old, early = await team.write(UPLOADS), await queued(member, "Rotate the signing keys.")
    let_days_pass(team, 2)
    end_sitting(team, "lead", days_ago=1)
    new = await team.write(LONGER)
    await admin.inbox.reject(early)
    await queued(member, "Subset the web fonts.")
    await queued(member, "Pin base images by digest.")
    await vote_up(member, old, 1)
    assert (await admin.lessons.trends()).since_last_sitting.conflicts is None
    await scan(admin)

    news = (await admin.lessons.trends()).since_last_sitting
    assert (news.pending_then, news.sent, news.decided) == (1, 2, 1)
    assert (news.lessons, news.votes, news.conflicts, news.duplicates) == (1, 1, 1, 0)
    arrived = await admin.lessons.page(LessonFilter(arrived_after=news.ended_at.isoformat()))
    assert [row.id for row in arrived.rows] == [new]


async def test_only_admins_get_the_figures_of_the_inbox(team, admin, member, viewer):
    await admin.inbox.reject(await queued(admin, UPLOADS))
    for name, service in (("dev", member), ("guest", viewer)):
        end_sitting(team, name, days_ago=1)
        trends = await service.lessons.trends(1)
        [today], news = trends.history, trends.since_last_sitting
        assert {today.pending, today.decision_hours, trends.decision_hours} == {None}
        assert {news.pending_then, news.sent, news.decided} == {None}


@pytest.mark.parametrize("days", [0, 366])
async def test_a_period_out_of_range_is_refused(admin, days):
    with refused("invalid"):
        await admin.lessons.trends(days)
