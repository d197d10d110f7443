from console.transfer import batches
from tests.support.console import UPLOADS, driving
from tests.support.transfer import imported, write_lines


async def test_enter_on_a_figure_opens_its_lessons(team, admin):
    await team.write("Pin base images by digest.")
    doubted = await team.write(UPLOADS)
    await admin.curation.vote(doubted, "down")
    async with driving(admin, "4", *"jjjjj", "enter") as desk:
        assert [row.id for row in desk.screen.feed.rows] == [doubted]
        await desk.press("backspace", "l", "enter")
        await desk.sees("Category uncategorised")
        assert len(desk.screen.feed.rows) == 2


async def test_the_figure_of_conflicts_opens_their_view(team, admin):
    await team.write(UPLOADS)
    async with driving(admin, "4", "l", "h", "j", "j", "enter") as desk:
        await desk.sees("No conflicts")


async def test_the_log_undoes_the_event_under_the_cursor_or_names_the_obstacle(team, admin, member):
    lesson = await team.write(UPLOADS)
    await member.curation.vote(lesson, "up")
    await member.curation.vote(lesson, "up")
    async with driving(admin, "6", "j", "U") as desk:
        await desk.sees("cannot be undone: dev has since")
        await desk.press("k", "U")
    assert (await admin.lessons.get(lesson)).confidence == 0.55


async def test_the_log_is_filtered_by_person_and_opens_a_lesson(team, admin, member):
    lesson = await team.write(UPLOADS)
    await member.curation.vote(lesson, "up")
    async with driving(admin, "6", "/", *"dev", "enter") as desk:
        assert [event.action for event in desk.screen.feed.rows] == ["vote"]
        await desk.press("enter")
        assert desk.screen.shown.id == lesson


async def test_the_log_shows_an_import_as_one_row_that_opens_and_is_undone(
    admin, member, tmp_path, monkeypatch
):
    monkeypatch.setattr(batches, "BATCH_ROWS", 2)
    await imported(
        admin, write_lines(tmp_path / "a.jsonl", [{"text": f"Text {n}"} for n in range(5)])
    )
    await member.curation.vote("Text 1", "up")
    async with driving(admin, "6", "j") as desk:
        await desk.sees("imported 5 lessons from a.jsonl", "U takes back all of it")
        await desk.press("enter")
        assert [row.summary[:10] for row in desk.screen.feed.rows] == [
            "imported 1",
            *["imported 2"] * 2,
        ]
        await desk.press("backspace", "U")
        await desk.sees("1 lesson stayed", "partly undone", "dev has since voted up “Text 1”")
    assert [lesson.body for lesson in (await admin.lessons.page()).rows] == ["Text 1"]
