from console.service.keys import read_key_or_code
from console.service.models import Draft
from tests.support.refusals import refused


async def test_a_new_member_gets_a_key_and_a_join_code_and_the_store_keeps_neither(team, admin):
    added = await admin.team.add("dev", "viewer")
    assert read_key_or_code(f" {added.join_code[:30]}\n{added.join_code[30:]}") == (
        added.api_key,
        admin.address,
    )
    assert (await team.service(added.api_key).session.identity()).role == "viewer"
    for table in ("keys", "requests", "changes"):
        assert (
            team.sql(f"select from {table} t where strpos(t::text, %s) > 0", [added.api_key]) == []
        )
    with refused("name_taken"):
        await admin.team.add("DEV")


async def test_the_last_admin_cannot_be_demoted_or_revoked(admin):
    with refused("last_admin"):
        await admin.team.set_role("lead", "member")
    with refused("last_admin"):
        await admin.team.revoke("lead")


async def test_revoking_a_member_ends_their_agents_keys_and_undo_brings_them_back(
    team, admin, member
):
    agent = team.service((await member.team.add_agent_key("coder")).api_key)
    await admin.team.revoke("dev")
    for service in (member, agent):
        with refused("unauthorized"):
            await service.lessons.stats()
    await admin.log.undo()
    assert (await agent.session.identity()).agent == "coder"


async def test_a_new_key_replaces_the_old(team, admin, member):
    fresh = await admin.team.rekey("dev")
    with refused("unauthorized"):
        await member.lessons.stats()
    assert (await team.service(fresh.api_key).session.identity()).display_name == "dev"


async def test_an_agents_key_is_never_above_member_or_its_owner(team, admin, member, viewer):
    assert (await admin.team.add_agent_key("coder")).role == "member"
    assert (await viewer.team.add_agent_key("reader")).role == "viewer"
    for service, role in [(admin, "admin"), (viewer, "member")]:
        with refused("forbidden"):
            await service.team.add_agent_key("climber", role)
    agent = team.service((await member.team.add_agent_key("coder")).api_key)
    with refused("forbidden"):
        await agent.team.add_agent_key("child")
    await admin.team.set_role("dev", "viewer")
    with refused("forbidden"):
        await agent.writing.remember(Draft(body="Cache wheels"))
    await member.team.revoke_agent_key("coder")
    assert [key.agent for key in await member.team.keys()] == [None]


async def test_read_only_mode_refuses_even_an_admins_change(team):
    careful = team.service(team.keys["lead"], read_only=True)
    with refused("read_only"):
        await careful.writing.remember(Draft(body="Cache wheels"))
    assert (await careful.lessons.stats()).total == 0
    assert len(await careful.team.members()) == 1


async def test_the_pulse_rises_with_a_change_and_not_with_a_read(team, admin, member):
    before = await admin.session.pulse()
    await admin.lessons.search("anything")
    assert await admin.session.pulse() == before
    await member.writing.remember(Draft(body="Cache wheels"), queue=True)
    after = await admin.session.pulse()
    assert (after.version > before.version, after.pending) == (True, 1)
