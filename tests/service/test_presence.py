"""Who has a console open. Time passes by making the stored times older."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

import psycopg
import pytest

from tests.support.console import queued
from tests.support.refusals import refused

ROW, NEXT, FIRST, SECOND = (str(uuid4()) for _ in range(4))


async def report(team, name, console=None, **fields):
    sent = {f"p_{field}": value for field, value in fields.items()}
    reply = await team.call("report_presence", p_api_key=team.keys[name], p_console=console, **sent)
    return [(other["name"], other["open_id"], other["next_id"]) for other in reply["others"]]


def as_lead(team, query, *values):
    """Run a query in which `me` is the lead."""
    return team.sql(f"with me as (select * from reader(%s)) {query}", [team.keys["lead"], *values])


def wait(team, time):
    for table, columns in (("consoles", "seen_at moved_at"), ("sittings", "seen_at previous_end")):
        older = ", ".join(f"{column} = {column} - interval '{time}'" for column in columns.split())
        as_lead(
            team, f"update {table} t set {older} from me where t.team_id = me.team_id returning 1"
        )


def stored(team, table="consoles"):
    return as_lead(team, f"select t.xmin::text from {table} t join me using (team_id)")


def last_sitting_end(team):
    query = "select round(extract(epoch from now() - last_sitting_end(reader(%s))) / 3600)"
    return team.sql(query, [team.keys["lead"]])[0][0]


async def test_everyone_learns_who_is_here_and_only_admins_on_which_row(team, member):
    await team.join("ana", "admin")
    await report(team, "lead", FIRST, open=ROW, next=NEXT)
    assert await report(team, "dev", FIRST, open=ROW) == [("lead", None, None)]
    assert await report(team, "ana") == [("dev", None, None), ("lead", ROW, NEXT)]


async def test_a_console_is_gone_when_it_quits_falls_silent_or_loses_its_key(team, admin, member):
    await report(team, "dev", FIRST, quitting=True)
    await report(team, "dev", FIRST)
    assert await report(team, "lead") == []
    await report(team, "dev", SECOND)
    wait(team, "21 seconds")
    assert await report(team, "lead") == []
    await report(team, "dev", SECOND)
    assert await report(team, "lead") == [("dev", None, None)]
    await admin.team.revoke("dev")
    assert await report(team, "lead") == []


async def test_only_one_console_gets_a_row_as_its_next_and_not_for_ever(team):
    await report(team, "lead", FIRST, next=NEXT)
    await report(team, "lead", SECOND, open=ROW, next=NEXT)
    assert await report(team, "lead", FIRST, next=NEXT) == [("lead", ROW, None)]
    wait(team, "61 seconds")
    await report(team, "lead", FIRST, next=NEXT)
    assert await report(team, "lead") == [("lead", None, None)]


async def test_a_report_changes_nothing_else_and_writes_seldom(team, admin):
    before = await admin.session.pulse()
    await report(team, "lead")
    assert stored(team) == stored(team, "sittings") == []
    await report(team, "lead", FIRST, open=ROW)
    written = stored(team), stored(team, "sittings")
    await report(team, "lead", FIRST, open=ROW)
    assert (stored(team), stored(team, "sittings")) == written
    assert await admin.session.pulse() == before


@pytest.mark.parametrize("backend", ["postgres"])
async def test_a_report_does_not_wait_for_the_teams_lock(team):
    with psycopg.connect(team.site.store.owner_url()) as writer:
        writer.execute("select from lessondesk.teams for no key update")
        await report(team, "lead", FIRST, open=ROW)
    assert await report(team, "lead") == [("lead", ROW, None)]


@pytest.mark.parametrize("backend", ["postgres"])
async def test_the_table_of_consoles_stays_small(team):
    for _ in range(25):
        await report(team, "lead", str(uuid4()))
    assert len(stored(team)) == 20
    wait(team, "2 minutes")
    await report(team, "lead", FIRST)
    assert len(stored(team)) == 1


@pytest.mark.parametrize("backend", ["postgres"])
async def test_the_previous_sitting_stays_the_same_through_a_restart(team):
    await report(team, "lead", FIRST, quitting=True)
    assert last_sitting_end(team) is None
    wait(team, "9 hours")
    assert last_sitting_end(team) == 9
    await report(team, "lead", SECOND, quitting=True)
    wait(team, "3 minutes")
    await report(team, "lead", str(uuid4()))
    assert last_sitting_end(team) == 9
    wait(team, "2 hours")
    assert last_sitting_end(team) == 2


DECISIONS = {
    "merged 1 lesson into": lambda who, a, b, seen: who.duplicates.merge(a, [b], seen=seen),
    "kept": lambda who, a, b, seen: who.duplicates.keep_apart([a, b], seen=seen),
    "removed": lambda who, a, b, seen: who.duplicates.settle_conflict(a, b, seen=seen),
}


@pytest.mark.parametrize("first", DECISIONS)
async def test_whoever_settles_a_cluster_second_is_told_who_did_what(team, admin, first):
    ana = await team.join("ana", "admin")
    a, b = await team.write("Cache wheels"), await team.write("Cache the wheels")
    seen = {a: 1, b: 1}
    await DECISIONS[first](ana, a, b, seen)
    for second in DECISIONS.values():
        with refused("already_decided", f"ana has already {first} “Cache"):
            await second(admin, b, a, seen)
    await ana.log.undo()
    assert (await admin.duplicates.merge(b, [a], seen=seen)).event_id


async def test_a_second_merge_by_name_is_told_of_the_first(team, admin):
    ana = await team.join("ana", "admin")
    a, b = await team.write("Cache wheels"), await team.write("Cache the wheels")
    await ana.duplicates.merge(a, [b])
    for names in ((a, b), (b, a), ("Cache wheels", "Cache the wheels")):
        with refused("invalid", "ana has already merged 1 lesson into “Cache wheels”"):
            await admin.duplicates.merge(names[0], names[1:])
    with refused("invalid", "ana has already merged"):
        await admin.duplicates.keep_apart([a, b])
    with refused("invalid", "into itself"):
        await admin.duplicates.merge(a, [a])


async def test_another_team_does_not_learn_who_settled_a_cluster(team, new_team, admin):
    a, b = await team.write("Cache wheels"), await team.write("Cache the wheels")
    await admin.duplicates.merge(a, [b])
    key, seen = new_team().keys["lead"], {a: 1, b: 1, "no id": []}
    assert await team.call("get_settlement", p_api_key=key, p_seen=seen) == {"event": None}


async def test_a_snooze_settles_a_submission_and_sending_it_does_not(team, admin, member):
    asked = {"p_api_key": team.keys["lead"], "p_pending_id": await queued(member, "Cache wheels")}
    assert await team.call("get_settlement", **asked) == {"event": None}
    await admin.inbox.snooze(asked["p_pending_id"], datetime.now(UTC) + timedelta(days=1))
    assert (await team.call("get_settlement", **asked))["event"]["action"] == "snooze"
