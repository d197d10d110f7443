"""A screen's help and its command palette, both made from its keys."""

from functools import partial

from console.tui import styled_text as styled
from console.tui.dialogs.notice import Notice
from console.tui.dialogs.picker import Option, Picker
from console.tui.keys import Key
from console.tui.screens.base import DeskScreen

_GROUPS = {"list": "Moving", "reader": "Moving", "app": "Everywhere", "screen": "Screens"}


def help_for(screen: DeskScreen) -> Notice:
    groups: dict[str, list[Key]] = {}
    for key in screen.KEYS:
        if not (key.needs and screen.service.session.refusal(key.needs)):
            groups.setdefault(_GROUPS.get(key.id.partition(".")[0], "Keys"), []).append(key)

    def lay_out(width: int) -> styled.Lines:
        lines = styled.wrap(styled.line(screen.HELP), width)
        for title, keys in groups.items():
            rows = [(" ".join(key.shown(screen.keymap)), key.help) for key in keys]
            lines += styled.section(title, styled.facts(rows, width, styled.KEY), width)
        return lines

    return Notice(f"Help · {screen.console.current_mode.title()}", lay_out, large=True)


def palette_for(screen: DeskScreen) -> Picker:
    options = [
        Option(
            screen.label(key),
            partial(screen.action_press, key.id),
            key.help,
            key.shown(screen.keymap)[0],
        )
        for key in screen.KEYS
        if screen.offered(key) and not key.id.startswith(("list.", "app.palette"))
    ]
    return Picker("Commands", options)
