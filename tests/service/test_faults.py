import pytest

from console.service.models import Draft
from tests.support.refusals import refused

over_http = pytest.mark.parametrize("backend", ["supabase"])


async def test_a_repeated_request_id_returns_the_first_outcome(team, admin):
    lesson = await team.write("Cache wheels")
    sent = {"p_api_key": team.keys["lead"], "p_lesson": lesson, "p_request_id": "once"}
    first = await team.call("vote_lesson", p_direction="up", **sent)
    assert await team.call("vote_lesson", p_direction="up", **sent) == first
    assert (await admin.lessons.get(lesson)).upvotes == 1
    with refused("invalid", "already used for vote_lesson"):
        await team.call("remove_lesson", **sent)
    await admin.curation.purge(lesson)
    with refused("wrong_state", "was carried out"):
        await team.call("vote_lesson", p_direction="up", **sent)


@over_http
async def test_a_write_whose_replies_are_lost_counts_once(team, admin, gateway):
    lesson = await team.write("Cache wheels")
    faults = iter(["drop", "503", "drop"])
    gateway.fault = lambda rpc: next(faults, None)
    assert (await admin.curation.vote(lesson, "up")).upvotes == 1
    assert next(faults, None) is None
    assert (await admin.lessons.get(lesson)).upvotes == 1


@over_http
async def test_a_store_that_stays_away_is_reported_and_used_again_when_it_returns(admin, gateway):
    admin.session.patience = 0.1
    gateway.fault = lambda rpc: "503"
    with refused("unavailable", "503"):
        await admin.lessons.stats()
    gateway.fault = lambda rpc: None
    assert (await admin.lessons.stats()).total == 0


@pytest.mark.parametrize("backend", ["postgres"])
async def test_a_dropped_connection_is_replaced(team, admin):
    await team.write("Cache wheels")
    with team.site.superuser() as server:
        server.execute(
            """select pg_terminate_backend(pid, 5000) from pg_stat_activity
               where usename = 'lessondesk_client'"""
        )
    assert (await admin.writing.remember(Draft(body="Pin base images"))).result == "inserted"


@pytest.mark.parametrize("backend", ["postgres"])
async def test_a_broken_database_url_is_named_without_its_password(team):
    service = team.service(team.keys["lead"], database_url="postgres//app:hunter2@db")
    with refused("bad_setting", "database_url") as caught:
        await service.lessons.stats()
    assert "hunter2" not in str(caught.value)
