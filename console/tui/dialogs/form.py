"""The one form. What was typed is kept until it has been saved."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Button, Label, Static

from console.crash_log import explained
from console.errors import LessondeskError
from console.tui import styled_text as styled
from console.tui.actions import Call, Change
from console.tui.dialogs.base import Dialog
from console.tui.dialogs.inputs import Choice, LineInput

if TYPE_CHECKING:
    from console.tui.dialogs.text_input import TextInput


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    value: str = ""
    hint: str = ""
    options: Sequence[str] = ()
    size: Literal["line", "lines", "main"] = "line"


class Form(Dialog):
    """`submit` either calls `save`, or does its work at once and calls `action_close`.

    Under the name `draft`, unsaved text outlives the form, and is there when it opens again.
    """

    BINDINGS = [Binding("ctrl+s", "save"), Binding("ctrl+r", "reset")]
    AUTO_FOCUS = ""

    def __init__(
        self,
        title: str,
        fields: Sequence[Field],
        submit: "Callable[[Form], Awaitable[None] | None]",
        *,
        verb: str = "Save",
        intro: Content | None = None,
        draft: str | None = None,
    ) -> None:
        super().__init__(title)
        self._fields, self._submit, self._verb, self._intro = fields, submit, verb, intro
        self._draft = draft
        self._inputs: dict[str, LineInput | TextInput | Choice] = {}
        self._opened_with: dict[str, str] = {}
        self._problem = Static(id="problem")
        self._saving = False

    def __getitem__(self, name: str) -> str:
        return self._inputs[name].value.strip()

    @property
    def edits(self) -> dict[str, str]:
        """Only the fields that were changed, so that the others stay exactly as they are stored."""
        values = {name: widget.value for name, widget in self._inputs.items()}
        return {name: value for name, value in values.items() if value != self._opened_with[name]}

    def compose(self) -> ComposeResult:
        self._inputs = {field.name: _input(field) for field in self._fields}
        self._opened_with = {name: widget.value for name, widget in self._inputs.items()}
        rows = [
            Horizontal(Label(styled.line(field.label)), self._inputs[field.name], classes="field")
            for field in self._fields
        ]
        parts: list[Widget] = [Static(self._intro, id="intro")] if self._intro else []
        buttons = Horizontal(
            Button(styled.line(self._verb), id="save", compact=True),
            Button("Cancel", compact=True),
            id="buttons",
        )
        large = any(field.size != "line" for field in self._fields)
        keys = [f"{'ctrl+s' if large else 'enter'} {self._verb.lower()}", "esc or ctrl+c cancel"]
        if len(rows) > 1:
            keys.insert(1, "tab next")
        parts += [Vertical(*rows, id="fields"), self._problem, buttons]
        yield self.box(*parts, keys=" · ".join(keys), large=large)

    def on_mount(self) -> None:
        kept = self.console.drafts.get(self._draft or "", {})
        for name, value in kept.items():
            self._inputs[name].value = value
        if kept:
            self.tell("Your unsaved text is back. ctrl+r discards it.", styled.WARN)
        first = next((field for field in self._fields if field.size == "main"), self._fields[0])
        self.set_focus(self._inputs[first.name])

    def tell(self, text: str, tone: str = styled.BAD) -> None:
        self._problem.update(styled.line(text, tone))
        self._problem.display = bool(text)

    def save(
        self,
        call: Call,
        done: Callable[[Any], None] | None = None,
        undone: Callable[[], None] = lambda: None,
    ) -> None:
        """Stay open until the store has agreed."""

        def saved(outcome: object) -> None:
            self.forget()
            self.action_close()
            if done:
                done(outcome)

        def refused(error: LessondeskError) -> None:
            self._saving = False
            if self.is_attached:
                self.console.clear_message(now=True)
                self.console.desk.draw_bars()
                self.tell(_refusal(error))

        self._saving = True
        self.tell("Saving…", styled.MUTED)
        self.console.actions.perform(Change(call, saved, refused, undone))

    def forget(self) -> None:
        self.console.drafts.pop(self._draft or "", None)
        self._draft = None

    async def action_save(self) -> None:
        if self._saving or not self.is_active:
            return
        try:
            if inspect.isawaitable(result := self._submit(self)):
                await result
        except Exception as error:
            self.tell(_refusal(explained(error)))

    def action_reset(self) -> None:
        for name, value in self._opened_with.items():
            self._inputs[name].value = value
        self.tell("")

    def action_close(self) -> None:
        if self._draft:
            self.console.drafts[self._draft] = self.edits
        super().action_close()

    def on_descendant_focus(self) -> None:
        for label, widget in zip(self.query(Label), self._inputs.values(), strict=True):
            label.set_class(widget is self.focused, "-focused")

    def on_input_submitted(self) -> None:
        self.console.call_later(self.action_save)

    def on_button_pressed(self, message: Button.Pressed) -> None:
        self.console.call_later(self.action_save if message.button.id else self.action_close)


def _input(field: Field) -> "LineInput | TextInput | Choice":
    if field.options:
        return Choice(field.options, field.value)
    if field.size == "line":
        return LineInput(field.value, field.hint)
    from console.tui.dialogs.text_input import TextInput

    return TextInput(field.value, field.hint, main=field.size == "main")


def _refusal(error: LessondeskError) -> str:
    if error.code == "stale_revision":
        return "✗ Someone changed the lesson meanwhile. Cancel to read it; your text is kept."
    return f"✗ {styled.sentence(str(error))}"
