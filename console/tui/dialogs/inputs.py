"""Inputs that do not blink, and that sanitise whatever is loaded, typed or pasted into them."""

from collections.abc import Sequence

from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input

from console.text import sanitise, sanitise_line
from console.tui import styled_text as styled


class LineInput(Input):
    def __init__(self, value: str = "", placeholder: str = "") -> None:
        super().__init__(sanitise_line(value), placeholder, compact=True, select_on_focus=False)
        self.cursor_blink = False

    def replace(self, text: str, start: int, end: int) -> None:
        super().replace(sanitise(text).replace("\n", " "), start, end)

    def on_paste(self, event: events.Paste) -> None:
        # Input would keep the first line and drop the rest without a word.
        event.prevent_default().stop()
        self.replace(event.text.replace("\r\n", " ").replace("\r", " "), *self.selection)


class Choice(Widget, can_focus=True):
    """A few options in a row."""

    BINDINGS = [
        Binding("right,l,space", "step(1)"),
        Binding("left,h", "step(-1)"),
        Binding("enter", "screen.save"),
    ]

    def __init__(self, options: Sequence[str], value: str) -> None:
        super().__init__()
        self.value = value or options[0]
        # A newer store may hold a value that is not among the options.
        self.options = [*dict.fromkeys((*options, self.value))]

    def render(self) -> Content:
        chosen = "bold reverse" if self.app.no_color else "bold $background on $primary"
        return Content("  ").join(
            styled.prose(
                option.replace(" ", "\xa0"), chosen if option == self.value else styled.MUTED
            )
            for option in self.options
        )

    def action_step(self, by: int) -> None:
        self.value = self.options[(self.options.index(self.value) + by) % len(self.options)]
        self.refresh()

    def on_click(self) -> None:
        self.action_step(1)
