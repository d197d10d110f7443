"""A screen of rows beside a reader, which shows the row under the cursor."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable
from typing import Any, Generic

from textual.containers import Container
from textual.content import Content
from textual.timer import Timer

from console.errors import LessondeskError, UnavailableError
from console.service.models import LessonStory
from console.tui import styled_text as styled
from console.tui.actions import Call, Change
from console.tui.feed import Feed
from console.tui.keys import Key
from console.tui.paging import Paged, Row
from console.tui.screens.base import COMMON_KEYS, MOVES, DeskScreen
from console.tui.widgets.row_list import RowList

BROWSE_KEYS = [
    *MOVES,
    Key("list.page_down", "pagedown,ctrl+d", "Page down", "A page of rows down"),
    Key("list.page_up", "pageup,ctrl+u", "Page up", "A page of rows up"),
    Key("list.first", "g,home", "First", "The first row"),
    Key("list.last", "G,end", "Last", "The last row"),
    Key("reader.read_on", "J,shift+down", "Read on", "Scroll the text down"),
    Key("reader.read_back", "K,shift+up", "Read back", "Scroll the text up"),
    Key("reader.zoom", "z", "Zoom", "Give the text the whole screen, or give it back"),
    *COMMON_KEYS,
]
# Moves closer together than this are a held key, and the reader waits for them to end.
_REPEAT_SECONDS = 0.12
# A story is asked for once the frame is out.
_FRAME_SECONDS = 0.02
# When the cursor moves by itself, a key that was meant for the row before must not land.
_STARTLE_SECONDS = 0.6


class BrowseScreen(DeskScreen, Generic[Row]):
    DEPARTED = "no longer in this list"

    def __init__(self) -> None:
        super().__init__()
        self.feed: Feed[Row] = Feed(self.fetch, self.identify)
        self.row_list = RowList(self.feed, self.draw_row)
        self.panes = Container(self.row_list, self.reader, id="panes")
        self.shown: Row | None = None
        """The row in the reader. Keys act on this, never on a newer copy that nobody has seen."""
        self._stories: dict[str | None, LessonStory] = {}
        """Those of the rows around the cursor, so that a move paints once."""
        self.refusals: dict[Hashable, LessondeskError] = {}
        self._error: LessondeskError | None = None
        self._loading = self._zoomed = self._own_change = self._held_back = False
        self._story_wanted = self._story_loading = False
        self._moved_at = self._startled_at = 0.0
        self._follow: Timer | None = None
        self._list_title = styled.BLANK

    @property
    def story(self) -> LessonStory | None:
        """That of the row in the reader, once it has arrived."""
        return None if self.shown is None else self._stories.get(self.story_id(self.shown))

    # What a screen fills in.

    async def fetch(self, after: str | None) -> Paged[Row]:
        raise NotImplementedError

    def identify(self, row: Row) -> Hashable:
        raise NotImplementedError

    def draw_row(self, row: Row, width: int, roomy: bool) -> styled.Lines:
        raise NotImplementedError

    def draw_detail(self, row: Row, width: int) -> styled.Lines:
        raise NotImplementedError

    def list_title(self) -> Content:
        raise NotImplementedError

    def detail_title(self, row: Row) -> Content:
        raise NotImplementedError

    def show_empty(self) -> None:
        raise NotImplementedError

    def story_id(self, row: Row) -> str | None:
        """The lesson whose story `draw_detail` wants in `self.story`."""
        return None

    def reads_differently(self, shown: Row, fresh: Row) -> bool:
        """Whether showing the fresh copy would change the text under the reader's eyes."""
        return False

    def row_opened(self, row: Row) -> None:
        """Another row has come into the reader."""

    def expect(self, row: Row) -> None:
        """This row is likely to be read next, and the console is idle."""

    def fits(self, key: Key, row: Row) -> bool:
        """Whether a key that acts on a row makes sense for this one."""
        return True

    # Keys.

    @property
    def ready(self) -> bool:
        calm = time.monotonic() - self._startled_at > _STARTLE_SECONDS
        return calm and self._follow is None and super().ready

    def applies(self, key: Key) -> bool:
        return not key.on_row or (self.shown is not None and self.fits(key, self.shown))

    def run_key(self, key: Key, *arguments: object) -> Awaitable[None] | None:
        if not key.on_row or self.shown is None:
            return super().run_key(key)
        if self.ready:
            return super().run_key(key, self.shown)
        self.show_current()
        self.console.say("That row was not on screen yet. Read it, then press again", styled.WARN)
        return None

    def action_down(self) -> None:
        self.move_to(self.feed.index + 1)

    def action_up(self) -> None:
        self.move_to(self.feed.index - 1)

    def action_page_down(self) -> None:
        self.move_to(self.feed.index + self.row_list.page_size)

    def action_page_up(self) -> None:
        self.move_to(self.feed.index - self.row_list.page_size)

    def action_first(self) -> None:
        if self.feed.skipped:
            self.restart()
        else:
            self.move_to(0)

    def action_last(self) -> None:
        self.feed.move_to_end()
        self._moved()

    def action_read_on(self) -> None:
        self.reader.scroll_pages(0.5)

    def action_read_back(self) -> None:
        self.reader.scroll_pages(-0.5)

    def action_zoom(self) -> None:
        self._zoomed = not self._zoomed
        self.redraw()

    async def action_back(self) -> None:
        if self._zoomed:
            self.action_zoom()
        elif not self.step_back():
            await super().action_back()

    def step_back(self) -> bool:
        """Drop the screen's marks or filter. False if it has none."""
        return False

    def on_reader_resized(self) -> None:
        self.draw_shown()

    def on_row_list_pointed(self, message: RowList.Pointed) -> None:
        self.move_to(message.index)

    def move_to(self, index: int) -> None:
        self.feed.move_to(index)
        self._moved()

    def _moved(self) -> None:
        self.row_list.redraw()
        self._load()
        repeating = time.monotonic() - self._moved_at < _REPEAT_SECONDS
        self._moved_at = time.monotonic()
        self._stop_following()
        if self.shown is None or self.identify(self.shown) == self.feed.current_id:
            self.show_current(hold=True)
        elif repeating:
            self._follow = self.set_timer(_REPEAT_SECONDS, self.show_current)
        else:
            self.show_current()

    def _stop_following(self) -> None:
        if self._follow:
            self._follow.stop()
        self._follow = None

    # Changes.

    def settling(self, row: Row, call: Call, done: Callable[[Any], None] | None = None) -> Change:
        """A change that takes its row off the list at once. A refusal brings the row back."""
        row_id = self.identify(row)

        def confirm(outcome: object) -> None:
            self.feed.confirm(row)
            if done:
                done(outcome)

        def give_back(error: LessondeskError) -> None:
            self.refusals[row_id] = error
            self.feed.give_back(row)
            self._startled_at = time.monotonic()
            self.row_list.redraw(afresh=True)
            self.show_current()

        self.refusals.pop(row_id, None)
        self.row_list.marked.pop(row_id, None)
        self.feed.take(row)
        self.row_list.redraw()
        self.show_current()
        self._load()
        return Change(call, confirm, give_back, lambda: self.seek(row_id))

    def drop(self, row: Row) -> None:
        """Take off the list a row that the store has already settled."""
        self.refusals.pop(self.identify(row), None)
        self.feed.take(row)
        self.feed.confirm(row)
        self.redraw()

    def seek(self, row_id: Hashable) -> None:
        self.feed.sought, self.feed.stale = row_id, True

    # Loading and drawing.

    def restart(self) -> None:
        self.feed.restart()
        self.shown, self._error = None, None
        self._load()

    def reload(self, *, own: bool = False) -> None:
        self.feed.stale = True
        self._own_change |= own
        self._story_wanted = True
        if not self.feed.loaded:
            self.redraw()
        self._load()

    def _load(self) -> None:
        if self.feed.wants_loading and not self._loading:
            self._loading = True
            self.background(self._keep_loading(), "rows")

    async def _keep_loading(self) -> None:
        try:
            while self.feed.wants_loading:
                own, self._own_change = self._own_change, False
                await self.feed.load()
                self._error = None
                self.redraw(hold=not own)
        except LessondeskError as error:
            self._error = error
            self.redraw(hold=True)
            if isinstance(error, UnavailableError):
                self.set_timer(2, self._load)
            elif self.feed.loaded:
                raise
        finally:
            self._loading = False

    def redraw(self, *, hold: bool = False) -> None:
        if (title := self.list_title()) != self._list_title:
            self.row_list.border_title = self._list_title = title
        self.row_list.redraw()
        if self._follow is None or not self.feed.rows:
            self.show_current(hold=hold)

    def show_current(self, *, hold: bool = False) -> None:
        """With `hold`, text that is being read stays as it is, even if it has changed."""
        self._stop_following()
        before, row = self.shown, self.feed.current
        self.panes.set_class(row is None or self._zoomed, "-single")
        if row is None:
            self.shown = None
            self._show_nothing()
        else:
            same = before is not None and self.identify(before) == self.identify(row)
            differs = before is not None and same and self.reads_differently(before, row)
            self._held_back = hold and differs
            if not self._held_back:
                self.shown = row
                if not same or differs:
                    self.row_opened(row)
            self.draw_shown(new_subject=not same or (differs and not hold))
        self.draw_bars()

    def draw_shown(self, *, new_subject: bool = False) -> None:
        if (row := self.shown) is None:
            return
        wanted = self.story_id(row)
        self._story_wanted |= new_subject or bool(wanted and not self.story)
        self.reader.show(lambda width: self._detail(row, width), new_subject=new_subject)
        self.reader.entitle(self.detail_title(row), self._position())
        if self._story_wanted and not self._story_loading:
            self._story_loading = True
            self.background(self._load_story(), "story")

    def _detail(self, row: Row, width: int) -> styled.Lines:
        lines = self.draw_detail(row, width)
        if error := self.refusals.get(self.identify(row)):
            reason = styled.line(self.refusal_text(error), styled.BAD)
            return (
                styled.hanging(styled.prose("✗ Not done: ", f"bold {styled.BAD}"), reason, width)
                + lines
            )
        return lines

    def refusal_text(self, error: LessondeskError) -> str:
        if error.code == "stale_revision":
            return "the lesson changed after you read it. This is the fresh diff."
        return str(error)

    async def _load_story(self) -> None:
        try:
            while self._story_wanted and self.shown:
                self._story_wanted = False
                await asyncio.sleep(_FRAME_SECONDS)
                if self.shown and (wanted := self.story_id(self.shown)):
                    story = await self.service.lessons.get(wanted, follow_merge=False)
                    if story != self._stories.get(wanted):
                        self._stories[wanted] = story
                        self.draw_shown()
                        self.draw_bars()
                await self._get_ready_to_move()
        except UnavailableError:
            pass  # the header says so, and the pulse asks again when the store is back
        finally:
            self._story_loading = False

    async def _get_ready_to_move(self) -> None:
        index = self.feed.index
        for row in self.feed.rows[index + 1 : index + 2]:
            self.expect(row)
        rows = [self.shown, *self.feed.rows[max(0, index - 1) : index + 2]]
        near = [self.story_id(row) for row in rows if row is not None]
        self._stories = {id_: story for id_, story in self._stories.items() if id_ in near}
        for id_ in reversed(near):
            if id_ and id_ not in self._stories and not self._story_wanted:
                self._stories[id_] = await self.service.lessons.get(id_, follow_merge=False)

    def _position(self) -> Content:
        feed = self.feed
        total = f"{feed.skipped + len(feed.rows):,}{'+' if feed.has_more else ''}"
        news = (
            self.DEPARTED
            if feed.departed is not None
            else "changed since you opened it"
            if self._held_back
            else ""
        )
        more = len(self.reader.lines) > self.reader.size.height
        return styled.dotted(
            styled.line(news, f"bold {styled.WARN}"),
            self.hint("reader.read_on", "more") if more else None,
            f"{feed.skipped + feed.index + 1:,} of {total}",
        )

    def _show_nothing(self) -> None:
        self.reader.entitle(self.list_title())
        if self.feed.loaded and not self.feed.has_more:
            self.show_empty()
        else:
            self.show_waiting(self._error)
