"""A list that several admins work through at once, each on a row of their own.

Each console reports its open row and the one that it will advance to. The store gives a next row to
one console only, so two that decide at the same instant advance to different rows.
"""

import time
from collections.abc import Awaitable, Hashable
from functools import partial

from textual.content import Content

from console.errors import LessondeskError
from console.service.models import Event
from console.text import who
from console.tui import styled_text as styled
from console.tui.keys import Key
from console.tui.loading import Loader, LoadState
from console.tui.paging import Row
from console.tui.presence import Place
from console.tui.screens.browse import BrowseScreen

# For this long after the cursor was put on a row, it gives way to someone who was there first.
_GIVE_WAY_SECONDS = 0.7


class SharedQueueScreen(BrowseScreen[Row]):
    def __init__(self) -> None:
        super().__init__()
        self._presence = self.console.presence
        self._gives_way_until = 0.0
        self._is_opening = True
        """Whether the cursor last landed because the list filled, and not after a decision."""
        self._goes_where_asked = False
        """Whether the next read of an empty list ends on a row that the user named."""
        self._settled: tuple[Hashable, Event] | None = None
        self._settlement_loader = Loader(
            self._read_settlement, lambda _: None, partial(self.background, group="settlement")
        )

    # What a screen fills in.

    async def fetch_settlement(self, row: Row) -> Event | None:
        raise NotImplementedError

    def is_outdated(self) -> bool:
        """Whether someone may have decided the row in the reader."""
        return self.feed.departed is not None

    # Choosing a row that nobody else has.

    @property
    def place(self) -> Place:
        if self.shown is None:
            return Place()
        if self.identify(self.shown) != self.feed.current_id:  # a key is held
            return self._presence.reported
        following = (self.identify(self.feed.rows[index]) for index in self._nearest()[1:])
        free = (row_id for row_id in following if not self._presence.is_claimed(row_id))
        return Place(self.feed.current_id, next(free, None))

    def _nearest(self) -> list[int]:
        """The cursor's index, then those below it, then those above it."""
        index = self.feed.index
        return [*range(index, len(self.feed.rows)), *reversed(range(index))]

    def _land(self, *, opening: bool) -> None:
        """Put the cursor on the nearest row that is free, or else at least not open elsewhere.

        A console that is `opening` may take another's next row, so as to leave no gap at the top.
        """
        self._is_opening = opening
        readers = self._presence.readers

        def demand(index: int) -> tuple[bool, bool]:
            row_id = self.identify(self.feed.rows[index])
            return row_id in readers, not opening and self._presence.is_claimed(row_id)

        if (best := min(self._nearest(), key=demand, default=0)) != self.feed.index:
            self.feed.move_to(best)
            self.row_list.redraw()
        self._gives_way_until = time.monotonic() + _GIVE_WAY_SECONDS

    async def rows_arrived(self) -> None:
        await self._presence.has_asked.wait()  # so that the first row drawn is a free one

    def take(self, row: Row) -> None:
        advances = self.identify(row) == self.feed.current_id
        super().take(row)
        if advances:
            self._land(opening=False)

    def show_current(self, *, hold: bool = False) -> None:
        if self.shown is None and self.feed.rows:
            if not self._goes_where_asked:
                self._land(opening=True)
            self._goes_where_asked = False
        super().show_current(hold=hold)
        if self.console.desk is self and self.place != self._presence.reported:
            self.console.pulse_due.set()
        if self.is_outdated():
            self._settlement_loader.start()

    def seek(self, row_id: Hashable) -> None:
        self._gives_way_until, self._goes_where_asked = 0.0, self.shown is None
        super().seek(row_id)

    def action_first(self) -> None:
        self._goes_where_asked = bool(self.feed.skipped)
        super().action_first()

    def move_to(self, index: int) -> None:
        self._gives_way_until = 0.0
        super().move_to(index)

    def run_key(self, key: Key, *arguments: object) -> Awaitable[None] | None:
        self._gives_way_until = 0.0
        return super().run_key(key, *arguments)

    def presence_reported(self) -> None:
        readers, row_id = self._presence.readers, self.feed.current_id
        if row_id in readers and time.monotonic() < self._gives_way_until:
            self._land(opening=self._is_opening)
            if self.feed.current_id != row_id:
                self.hold_keys()
                self.show_current()
        if row_id == self._presence.reported.open == self.feed.current_id:
            self._gives_way_until = 0.0  # whoever opens it from now on came second
        if self.place != self._presence.reported:
            self.console.pulse_due.set()
        tags = {row: ", ".join(names) for row, names in readers.items()}
        if tags != self.row_list.tags:
            self.row_list.tags = tags
            self.row_list.redraw()
            self.draw_reader_titles()
        super().presence_reported()

    # Saying who has the row, and who decided it.

    @property
    def settlement(self) -> Event | None:
        """The event that decided the row in the reader since it was opened."""
        row_id, event = self._settled or (None, None)
        is_shown = self.shown is not None and self.identify(self.shown) == row_id
        return event if is_shown and self.is_outdated() else None

    def news(self) -> str:
        names = self._presence.readers.get(self.feed.current_id)
        company = f"{', '.join(names)} {'have' if names[1:] else 'has'} it open" if names else ""
        return super().news() or company

    def banner(self, row: Row) -> Content:
        event = self.settlement
        return (
            styled.line(f"• {_told(event)}", f"bold {styled.WARN}")
            if event
            else super().banner(row)
        )

    def refusal_text(self, error: LessondeskError) -> str:
        # A submission's message is Team Brain's, and only the hint says who was first.
        if error.code == "already_decided" and error.hint:
            return error.hint
        return super().refusal_text(error)

    def redraw(self, *, hold: bool = False) -> None:
        self._settlement_loader.mark_stale()
        if self._settled and not self.is_outdated():
            self._settled = None
            self._tell_open_form("")
        super().redraw(hold=hold)

    async def _read_settlement(self, _: LoadState) -> None:
        if (row := self.shown) is None or not self.is_outdated():
            return
        before, event = self.settlement, await self.fetch_settlement(row)
        self._settled = (self.identify(row), event) if event else None
        if (event := self.settlement) != before:
            self.draw_shown()
            self.reader.move_to(0)
            self._tell_open_form(f"• {_told(event)}. What you typed is kept." if event else "")

    def _tell_open_form(self, text: str) -> None:
        if self.console.desk is self and (dialog := self.console.screen) is not self:
            from console.tui.dialogs.form import Form

            if isinstance(dialog, Form):
                dialog.tell(text, f"bold {styled.WARN}")


def _told(event: Event) -> str:
    note = f": “{event.note}”" if event.note else ""
    return f"{who(event.actor, event.agent)} {event.summary}{note}"
