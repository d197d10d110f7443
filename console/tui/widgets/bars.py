"""The three lines around every screen: its tabs, its status and its keys."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual import events
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from console.tui import styled_text as styled

Piece = tuple[Content, str | None]
"""Some text, and the id of the key that a click on it presses."""


@dataclass(frozen=True)
class Hint:
    id: str
    key: str
    label: str
    count: int = 0
    active: bool = False


class Bar(Widget):
    class Clicked(Message):
        def __init__(self, key_id: str) -> None:
            super().__init__()
            self.key_id = key_id

    def __init__(self) -> None:
        super().__init__()
        self.text = styled.BLANK
        self._pieces: Sequence[Piece] = []
        self._inputs: tuple[object, ...] = ()

    def render(self) -> Content:
        return self.text

    def on_click(self, event: events.Click) -> None:
        x = event.x
        for text, key_id in self._pieces:
            if 0 <= x < text.cell_length and key_id:
                self.post_message(self.Clicked(key_id))
            x -= text.cell_length

    def _unchanged(self, *inputs: object) -> bool:
        """Bars are asked to draw after every key, and seldom have anything new."""
        before, self._inputs = self._inputs, (*inputs, self.app.size.width)
        return before == self._inputs

    def _set(self, left: Sequence[Piece], right: Sequence[Piece]) -> None:
        gap = self.app.size.width - _width([*left, *right])
        self._pieces = [*left, (Content(" " * gap), None), *right]
        text = styled.join(*(text for text, _ in self._pieces)).truncate(self.app.size.width)
        if not text.is_same(self.text):
            self.text = text
            self.refresh()


class TabBar(Bar):
    shows_person = False
    """Whether there was room for the team and the person."""

    def show(self, tabs: Sequence[Hint], team: str, person: str, connection: Content) -> None:
        if self._unchanged(tabs, team, person, connection, connection.spans):
            return
        name = styled.prose(" Lessondesk ", f"bold {styled.SECONDARY}")
        full = styled.join(
            name, styled.line(f"· {team}", styled.MUTED).truncate(32, ellipsis=True), "  "
        )
        with_person = styled.join(
            styled.line(person, styled.MUTED).truncate(28, ellipsis=True), "  ", connection, " "
        )
        brief = styled.join(connection, " ")
        for start, end, pad, letters in (
            (full, with_person, " ", 20),
            (styled.join(name, " "), brief, " ", 20),
            (styled.BLANK, brief, " ", 20),
            (styled.BLANK, brief, "", 20),
            (styled.BLANK, brief, "", 0),
        ):
            left = [(start, None), *(self._tab(tab, pad, letters) for tab in tabs)]
            if _width(left) + end.cell_length < self.app.size.width:
                break
        self._set(left, [(end, None)])
        self.shows_person = end is with_person

    def _tab(self, tab: Hint, pad: str, letters: int) -> Piece:
        count = f" {tab.count}" if tab.count < 1000 else f" {tab.count // 1000}k"
        count = count if tab.count else ""
        if tab.active:
            tone = "bold reverse" if self.app.no_color else "bold $background on $primary"
            return styled.prose(f" {tab.key} {tab.label}{count}{pad}", tone), tab.id
        label = f" {tab.label}" if letters else ""
        key = styled.prose(f" {tab.key}", styled.MUTED)
        return styled.join(key, label, styled.prose(count, f"bold {styled.WARN}"), pad), tab.id


class KeyBar(Bar):
    def show(self, hints: Sequence[Hint], always: Sequence[Hint]) -> None:
        """`hints` come in order of importance. Without room the last go first, but undo stays."""
        if self._unchanged(hints, always):
            return
        left, right = [_hint(hint) for hint in hints], [_hint(hint) for hint in always]
        if _width([*left, *right]) > self.app.size.width:
            right = right[-1:]
        while left and _width([*left, *right]) > self.app.size.width + 1:  # it ends in a space
            left.pop(-2 if len(left) > 1 and left[-1][1] == "app.undo" else -1)
        self._set(left, right)


class StatusLine(Bar):
    def show(self, text: Content) -> None:
        if not text.is_same(self.text):
            wraps = max(text.cell_length, self.text.cell_length) > self.size.width
            self.text = text
            self.refresh(layout=wraps)


def _hint(hint: Hint) -> Piece:
    return styled.join(" ", styled.line(hint.key, styled.KEY), f" {hint.label} "), hint.id


def _width(pieces: Sequence[Piece]) -> int:
    return sum(text.cell_length for text, _ in pieces)
