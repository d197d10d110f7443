"""The dashboard: what needs doing, and how the store is faring."""

from functools import partial

from console.errors import LessondeskError, UnavailableError
from console.service.models import Stats
from console.tui import styled_text as styled
from console.tui.keys import Key
from console.tui.lesson_query import Query
from console.tui.loading import Loader, LoadState
from console.tui.screens.base import COMMON_KEYS, MOVES, RETRY_SECONDS, DeskScreen
from console.tui.screens.lessons import open_lessons
from console.tui.views.dashboard import Figure, Panel, draw_panel, panels

_NARROWEST_COLUMN = 34
_GAP = styled.prose("   ")


class StatsScreen(DeskScreen):
    HELP = """What needs doing, and how the store is faring.
    The figures count live lessons unless they say otherwise, and each one opens what it counts."""
    KEYS = [
        Key("stats.open", "enter", "Open", "Open what the figure counts", in_bar=True),
        Key("stats.next_panel", "l,right,tab", "Next panel", "Go to the next panel", in_bar=True),
        Key(
            "stats.previous_panel",
            "h,left,shift+tab",
            "Previous panel",
            "Go to the previous panel",
            in_bar=True,
        ),
        *MOVES,
        *COMMON_KEYS,
    ]

    def __init__(self) -> None:
        super().__init__()
        self.stats: Stats | None = None
        self._panels: list[Panel] = []
        self._places: list[tuple[str, int]] = []
        """Each figure as its panel's title and its number there, in the cursor's order."""
        self._cursor = 0
        self._cursor_lines = (0, 0)
        self._error: LessondeskError | None = None
        """Why the first read failed. It stays on screen while the next try is under way."""
        self._loader = Loader(self._read, self._failed, partial(self.background, group="stats"))

    def reload(self, *, own: bool = False) -> None:
        self._loader.reload()

    async def _read(self, _: LoadState) -> None:
        if self.stats is None:
            self.show_waiting(self._error)
        self._adopt(await self.service.lessons.stats())

    def _failed(self, error: LessondeskError) -> None:
        if self.stats is None:
            self._error = error
            self.show_waiting(error)
        if isinstance(error, UnavailableError):
            self.set_timer(RETRY_SECONDS, self._loader.start)
        elif self.stats is not None:
            self.console.complain(error)

    def applies(self, key: Key) -> bool:
        pulse = self.console.pulse
        return not key.id.startswith("stats.") or bool(self.stats and pulse and pulse.has_lessons)

    def _adopt(self, stats: Stats) -> None:
        place = self._places[self._cursor] if self._places else None
        self.stats, self._panels = stats, panels(stats)
        self._places = [
            (panel.title, n) for panel in self._panels for n in range(len(panel.figures))
        ]
        self._cursor = self._places.index(place) if place in self._places else 0
        self.reader.entitle(styled.line("Statistics"))
        if not self.show_first_run():
            self.reader.show(self._lay_out)
        self.draw_bars()

    @property
    def figure(self) -> Figure | None:
        if not self._places:
            return None
        title, number = self._places[self._cursor]
        return next(panel for panel in self._panels if panel.title == title).figures[number]

    def _lay_out(self, width: int) -> styled.Lines:
        across = max(1, min(3, width // _NARROWEST_COLUMN))
        column = (width - _GAP.cell_length * (across - 1)) // across
        title, number = self._places[self._cursor]
        cursor = "reverse" if self.app.no_color else styled.CURSOR
        chart_height = max(3, min(9, self.reader.size.height - 32)) if across > 2 else 5
        lines: styled.Lines = []
        for start in range(0, len(self._panels), across):
            band = self._panels[start : start + across]
            top = len(lines)
            drawn = [
                draw_panel(p, column, number if p.title == title else None, cursor, chart_height)
                for p in band
            ]
            lines += [*styled.beside(drawn, column, _GAP), styled.BLANK]
            if any(panel.title == title for panel in band):
                last_in_view = min(len(lines) - 2, top + self.reader.size.height - 1)
                self._cursor_lines = (top, max(top + number + 1, last_in_view))
        return lines[:-1]

    def _move_to(self, cursor: int) -> None:
        if self.stats is None or self.show_first_run():
            return
        self._cursor = max(0, min(cursor, len(self._places) - 1))
        self.reader.show(self._lay_out)
        heading, line = self._cursor_lines
        top = self.reader.top
        if heading < top or line >= top + self.reader.size.height:
            self.reader.move_to(max(heading, line - self.reader.size.height + 1))

    def action_down(self) -> None:
        self._move_to(self._cursor + 1)

    def action_up(self) -> None:
        self._move_to(self._cursor - 1)

    def _panel_starts(self) -> list[int]:
        return [place for place, (_, number) in enumerate(self._places) if number == 0]

    def action_next_panel(self) -> None:
        self._move_to(next((start for start in self._panel_starts() if start > self._cursor), 0))

    def action_previous_panel(self) -> None:
        self._move_to(
            max((start for start in self._panel_starts() if start < self._cursor), default=0)
        )

    async def action_open(self) -> None:
        from console.tui.screens.duplicates import DuplicatesScreen

        if self.figure is None:
            return
        destination = self.figure.leads_to
        if isinstance(destination, Query):
            await open_lessons(self, destination)
        elif destination == "inbox" or destination == "log":
            await self.go(destination)
        elif isinstance(screen := await self.go("duplicates"), DuplicatesScreen):
            screen.show_kind(destination)
