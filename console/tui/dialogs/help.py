"""A screen's help and its command palette, both made from its keys."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial

from console.tui import styled_text as styled
from console.tui.dialogs.notice import Notice
from console.tui.dialogs.picker import Option, Picker
from console.tui.keys import Key

_GROUPS = {"list": "Moving", "reader": "Moving", "app": "Everywhere", "screen": "Screens"}


def help_for(screen: str, about: str, keys: Sequence[Key], keymap: Mapping[str, str]) -> Notice:
    groups: dict[str, list[Key]] = {}
    for key in keys:
        groups.setdefault(_GROUPS.get(key.id.partition(".")[0], "Keys"), []).append(key)

    def lay_out(width: int) -> styled.Lines:
        lines = styled.wrap(styled.line(about), width)
        for title, group in groups.items():
            rows = [(" ".join(key.shown(keymap)), key.help) for key in group]
            lines += styled.section(title, styled.facts(rows, width, styled.KEY), width)
        return lines

    return Notice(f"Help · {screen.title()}", lay_out, large=True)


def palette_for(
    keys: Sequence[Key], keymap: Mapping[str, str], press: Callable[[str], Awaitable[None]]
) -> Picker:
    """`press` is called with the id of the key that is chosen."""
    options = [
        Option(key.label, partial(press, key.id), key.help, key.shown(keymap)[0])
        for key in keys
        if not key.id.startswith(("list.", "app.palette"))
    ]
    return Picker("Commands", options)
