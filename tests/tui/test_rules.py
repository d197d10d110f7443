import pytest

from tests.support.console import driving, queued

RULE = "Never edit a merged migration."

pytestmark = pytest.mark.usefixtures("checkout")


async def test_a_rule_is_added_edited_synced_and_removed(admin, checkout):
    async with driving(admin, "5", "a") as desk:
        await desk.type(RULE)
        await desk.press("ctrl+s", "e", "!", "ctrl+s", "s")
        await desk.sees("Rules synced")
        assert f"{RULE}!" in (checkout / ".quibbler" / "rules.md").read_text()
        [rule] = (await admin.lessons.page()).rows
        assert (rule.kind, rule.topic) == ("rule", "SHOP")
        await desk.press("q", "x", "enter")
    assert (await admin.lessons.get(rule.id)).state == "removed"


async def test_a_members_rule_is_a_proposal_that_opens_in_the_inbox(admin, member):
    await queued(member, "Rotate the logs.")
    async with driving(member, "5", "a") as desk:
        await desk.type(RULE)
        await desk.press("ctrl+s")
        await desk.sees("proposed")
    async with driving(admin, "5", "enter", "a", "backspace") as desk:
        await desk.sees("in force")
    assert [row.body for row in (await admin.lessons.page()).rows] == [RULE]


async def test_another_projects_rules_can_be_chosen(team, admin):
    await team.write(RULE, kind="rule", topic="API")
    async with driving(admin, "5", "p", "down", "enter") as desk:
        await desk.sees("Rules of API", RULE)
        assert "Sync" not in desk.text
