"""Each race is forced: the rivals are all under way, waiting for a lock, before any may go on."""

import asyncio

import psycopg
import pytest

from console.errors import LessondeskError
from console.service.keys import key_hash
from console.service.models import Draft
from tests.support.postgrest import wait_for


@pytest.fixture
def race(team):
    def waiting(server):
        return server.execute(
            "select from pg_stat_activity where wait_event_type = 'Lock'"
        ).rowcount

    async def run(*rivals):
        with psycopg.connect(team.site.store.owner_url()) as gate, team.site.superuser() as server:
            gate.execute(
                """select from lessondesk.teams t join lessondesk.keys k on k.team_id = t.id
                   where k.hash = %s for update of t""",
                [key_hash(team.keys["lead"])],
            )
            results = asyncio.gather(*rivals, return_exceptions=True)
            await asyncio.to_thread(wait_for, lambda: waiting(server) >= min(len(rivals), 8))
        return await results

    return run


def losers(results):
    return [result for result in results if isinstance(result, LessondeskError)]


def twelve_of(team):
    return [team.service(team.keys["lead"]) for _ in range(12)]


async def test_identical_writes_at_once_make_one_lesson(team, admin, race):
    draft = Draft(body="Lint before pushing")
    results = await race(*(service.writing.remember(draft) for service in twelve_of(team)))
    assert sorted(result.result for result in results) == ["deduped"] * 11 + ["inserted"]
    assert (await admin.lessons.stats()).total == 1


async def test_one_occurrence_sent_twelve_times_at_once_counts_once(team, admin, race):
    lesson = await team.write("Lint before pushing")
    results = await race(*(each.curation.reinforce(lesson, "BUG-1") for each in twelve_of(team)))
    assert sum(result.counted for result in results) == 1
    assert (await admin.lessons.get(lesson)).recurrence_count == 2


async def test_votes_at_once_all_count_and_the_log_has_no_gap(team, admin, race):
    lesson = await team.write("Lint before pushing")
    await race(*(service.curation.vote(lesson, "up") for service in twelve_of(team)[:8]))
    assert (await admin.lessons.get(lesson)).confidence == 0.9
    assert [event.id for event in (await admin.log.page()).events] == list(range(9, 0, -1))


async def test_two_admins_who_demote_each_other_leave_one(team, admin, race):
    other = await team.join("second", "admin")
    results = await race(
        admin.team.set_role("second", "member"), other.team.set_role("lead", "member")
    )
    assert [error.code for error in losers(results)] == ["forbidden"]
    assert sorted([(await each.session.pulse()).role for each in (admin, other)]) == [
        "admin",
        "member",
    ]


async def test_opposite_merges_make_no_cycle(team, admin, race):
    a, b = await team.write("Cache wheels"), await team.write("Cache the wheels")
    results = await race(admin.duplicates.merge(a, [b]), admin.duplicates.merge(b, [a]))
    assert len(losers(results)) == 1
    assert (await admin.lessons.get(a)).id == (await admin.lessons.get(b)).id
    assert (await admin.lessons.stats()).total == 1


async def test_of_two_admins_deciding_one_wins_and_the_other_is_told_who(team, admin, member, race):
    other = await team.join("second", "admin")
    queued = (await member.writing.remember(Draft(body="Cache wheels"), queue=True)).pending_id
    [loser] = losers(await race(admin.inbox.approve(queued), other.inbox.reject(queued)))
    assert loser.code == "already_decided"
    assert (await admin.inbox.get(queued)).reviewed_by in loser.hint


@pytest.mark.parametrize("backend", ["postgres"])
async def test_a_poller_cannot_miss_a_late_commit(team, admin, member):
    lesson = await team.write("Cache wheels")
    seen = (await admin.session.pulse()).version
    with psycopg.connect(team.site.store.client_url) as slow, team.site.superuser() as server:
        slow.execute("select vote_lesson(%s, %s, 'up')", [team.keys["lead"], lesson])
        quick = asyncio.ensure_future(member.curation.vote(lesson, "down"))
        blocked = "select from pg_stat_activity where wait_event_type = 'Lock'"
        await asyncio.to_thread(wait_for, lambda: server.execute(blocked).rowcount)
        assert (await admin.session.pulse()).version == seen
    await quick
    assert [event.actor for event in (await admin.log.page(limit=2)).events] == ["dev", "lead"]
    assert (await admin.session.pulse()).version == seen + 2
