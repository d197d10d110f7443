"""The editor for several lines. It has a module of its own because it is slow to import."""

from textual.widgets import TextArea
from textual.widgets.text_area import Edit, EditResult

from console.text import sanitise


def _editable(text: str) -> str:
    """Tabs stay: the editor draws them as spaces, and a Makefile needs them."""
    return "\t".join(sanitise(part) for part in text.split("\t"))


class TextInput(TextArea):
    def __init__(self, value: str, placeholder: str, *, main: bool) -> None:
        super().__init__(
            _editable(value),
            placeholder=placeholder,
            compact=True,
            highlight_cursor_line=False,
            classes="-main" if main else "",
        )
        self.cursor_blink = False

    @property
    def value(self) -> str:
        return self.text

    @value.setter
    def value(self, text: str) -> None:
        self.text = _editable(text)

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def edit(self, edit: Edit) -> EditResult:
        # Terminals paste a line break as a carriage return.
        edit.text = _editable(edit.text.replace("\r\n", "\n").replace("\r", "\n"))
        return super().edit(edit)
