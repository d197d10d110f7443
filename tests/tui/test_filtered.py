import hashlib

from console.service.scan import scan
from tests.support.console import driving


async def narrow(desk, words):
    await desk.press("/")
    await desk.type(words)
    await desk.press("enter")


async def test_clusters_are_filtered_beyond_the_first_page(team, admin):
    for number in range(24):
        text = " ".join(hashlib.md5(f"{number} {n}".encode()).hexdigest()[:8] for n in range(8))
        for end in (".", " too."):
            await team.write(f"Straße {text}{end}")
    await scan(admin)
    first = await admin.duplicates.page()
    last = (await admin.duplicates.page(after=first.next)).rows[-1]
    word = last.lessons[0].body.split()[3]
    assert (await admin.duplicates.page(contains="%")).rows == []
    async with driving(admin, "3") as desk:
        await narrow(desk, f"{word.upper()}  strasse")
        await desk.sees("1 of 1 ", f"/{word.upper()}")
        assert desk.screen.shown.id == last.id
        await desk.press("c")
        await desk.sees("Nothing fits this filter")
        await desk.press("c", "escape")
        await desk.sees("of 2")


async def test_rules_are_filtered(team, admin, checkout):
    for rule in ("Never edit a merged migration.", "Run the linter first."):
        await team.write(rule, kind="rule", topic="SHOP")
    async with driving(admin, "5") as desk:
        await narrow(desk, "LINTER")
        assert "linter first" in desk.text and "migration" not in desk.text
        await desk.press("escape")
        await desk.sees("migration")
        assert desk.screen.shown.body == "Run the linter first."


async def test_the_team_is_filtered(admin, member, viewer):
    async with driving(admin, "7") as desk:
        await narrow(desk, "dev")
        assert [row.display_name for row in desk.screen.feed.rows] == ["dev"]
        await narrow(desk, " [nobody]")
        await desk.sees("Nothing fits this filter", "[nobody]")
        await desk.press("escape")
        await desk.sees("settings")


async def test_a_keymap_keeps_a_key_that_a_newer_job_also_has(team, admin, checkout):
    service = team.service(team.keys["lead"], keymap={"rules.project": "p,/"})
    async with driving(service, "5") as desk:
        await desk.sees(": Filter")
        await desk.press("/")
        await desk.sees("Whose rules?")
