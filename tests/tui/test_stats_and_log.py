from console.transfer import batches
from tests.support.console import UPLOADS, driving, queued
from tests.support.past import end_sitting, let_days_pass
from tests.support.transfer import imported, write_lines


async def test_enter_on_a_figure_opens_its_lessons(team, admin):
    await team.write("Pin base images by digest.")
    doubted = await team.write(UPLOADS)
    await admin.curation.vote(doubted, "down")
    async with driving(admin, "4", *"lllll", *"jjjjj", "enter") as desk:
        assert [row.id for row in desk.screen.feed.rows] == [doubted]
        await desk.press("backspace", "l", "enter")
        await desk.sees("Category uncategorised")
        assert len(desk.screen.feed.rows) == 2


async def test_the_figure_of_conflicts_opens_their_view(team, admin):
    await team.write(UPLOADS)
    async with driving(admin, "4", *"lllh", "enter") as desk:
        await desk.sees("No conflicts")


async def test_the_news_and_every_trend_fit_a_small_screen_and_one_key_switches_the_period(
    team, admin, member
):
    await team.write(UPLOADS)
    await queued(member, "Rotate the signing keys.")
    let_days_pass(team, 10)
    end_sitting(team, "lead", days_ago=2)
    await queued(member, "Subset the web fonts.")
    new = await team.write("Pin base images by digest.")
    async with driving(admin, "4", size=(80, 24)) as desk:
        await desk.sees("ended 2 d ago", "grew by 1, from 1 to 2", "growing: 1 → 2")
        await desk.sees("no history before", "not scanned: 2 lessons", "Trusted · 0%", "30 d ago")
        await desk.press("p")
        await desk.sees("90 d ago")
        await desk.press("p")
        await desk.sees("7 d ago", "growing: 1 → 2")
        assert "no history before" not in desk.text
        await desk.press(*"jjj", "enter")
        assert [row.id for row in desk.screen.feed.rows] == [new]


async def test_a_viewer_is_not_shown_an_empty_inbox(team, member, viewer):
    await team.write(UPLOADS)
    await queued(member, "Rotate the signing keys.")
    async with driving(viewer, "4", size=(160, 48)) as desk:
        await desk.sees("only admins see the whole inbox", "Needs an admin")
        assert "0 waiting" not in desk.text and "In the inbox" not in desk.text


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
    async with driving(admin, "6", "/", *["tab"] * 3, *"dev", "enter") as desk:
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
