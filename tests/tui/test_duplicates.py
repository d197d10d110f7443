import pytest

from tests.support.console import LONGER, UPLOADS, driving

REPEAT = "Copy the lock file and install dependencies before copying the source"


@pytest.fixture
async def repeats(team, admin):
    """The suggested keeper first."""
    ids = [await team.write(REPEAT + end) for end in (".", " code.", " tree.")]
    for lesson, votes in zip(ids, (2, 1, 0), strict=True):
        for _ in range(votes):
            await admin.curation.vote(lesson, "up")
    return ids


async def states(admin, ids):
    return [(await admin.lessons.get(each, follow_merge=False)).state for each in ids]


async def test_opening_the_screen_scans_and_one_key_merges(admin, repeats):
    async with driving(admin, "3") as desk:
        await desk.sees("it has the highest confidence", "m merges 2 lessons")
        await desk.press("m")
        assert await states(admin, repeats) == ["live", "merged", "merged"]
        await desk.press("u")
        await desk.sees("m merges 2 lessons")


async def test_another_keeper_is_chosen_and_a_lesson_left_out(admin, repeats):
    async with driving(admin, "3", "l", "l", "h", "space", "x") as desk:
        await desk.sees("your choice", "Left out")
        await desk.press("m")
    assert await states(admin, repeats) == ["merged", "live", "live"]


async def test_the_keeper_is_edited_in_the_merge(admin, repeats):
    async with driving(admin, "3", "e", "!", "ctrl+s"):
        assert (await admin.lessons.get(repeats[2])).body == f"{REPEAT}.!"


async def test_not_duplicates_outlasts_a_scan(admin, repeats):
    async with driving(admin, "3", "n", "s") as desk:
        await desk.sees("No duplicates", "Scanned")
    assert (await admin.duplicates.page()).rows == []
    assert await states(admin, repeats) == ["live"] * 3


async def test_of_a_conflict_the_chosen_lesson_stands(team, admin):
    ids = [await team.write(UPLOADS), await team.write(LONGER)]
    await admin.curation.vote(ids[0], "up")
    async with driving(admin, "3", "c") as desk:
        await desk.sees("30 → 300", "Stands")
        await desk.press("space", "m", "y")
    assert await states(admin, ids) == ["removed", "live"]


async def test_a_member_starts_no_scan(member, repeats):
    async with driving(member, "3") as desk:
        await desk.sees("An admin can scan them")
    assert (await member.session.pulse()).unscanned
