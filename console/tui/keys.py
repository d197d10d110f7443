"""What a key does. The key bar, the help, the palette and the keymap are all made from these."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from textual.binding import Binding, BindingType
from textual.keys import Keys, key_to_character

from console.errors import LessondeskError
from console.service.models import Role

_SHOWN_AS = {"up": "↑", "down": "↓", "left": "←", "right": "→", "escape": "esc"}


@dataclass(frozen=True)
class Key:
    """The id `inbox.approve` runs the screen's `action_approve`."""

    id: str
    keys: str
    label: str
    help: str
    needs: Role | None = None
    """The role that may do it, if it changes anything."""
    on_row: bool = False
    """Whether it acts on the row that is drawn, which its action is then given."""
    in_bar: bool = False

    @property
    def action(self) -> str:
        return self.id.partition(".")[2]

    def bound(self, keymap: Mapping[str, str]) -> list[str]:
        return [name.strip() for name in keymap.get(self.id, self.keys).split(",")]

    def shown(self, keymap: Mapping[str, str]) -> list[str]:
        return [_SHOWN_AS.get(name, name) for name in self.bound(keymap)]


def bindings(keys: Iterable[Key]) -> list[BindingType]:
    # Priority bindings run before the next key is read, so what is typed straight after a key that
    # opens a dialog goes into the dialog, and is never taken for more commands.
    return [
        Binding(key.keys, f"press({key.id!r})", key.label, id=key.id, priority=True) for key in keys
    ]


def check_keymap(keymap: Mapping[str, str], screens: Sequence[Sequence[Key]]) -> None:
    """Refuse an unknown id, an unknown key, and a key with two jobs on one screen."""
    known = {key.id for keys in screens for key in keys}
    for name in sorted(keymap.keys() - known):
        nearest = get_close_matches(name, known, n=1)
        hint = f"Did you mean {nearest[0]}?" if nearest else "docs/curating.md lists the ids."
        raise LessondeskError("bad_setting", f"keymap has an unknown binding id, {name}", hint)
    for keys in screens:
        owners: dict[str, str] = {}
        for key in keys:
            for name in key.bound(keymap):
                owner = owners.setdefault(_canonical(name, key), key.id)
                if owner != key.id:
                    raise LessondeskError(
                        "bad_setting",
                        f"keymap gives {name} to both {owner} and {key.id}",
                        "Give one of them another key.",
                    )


def _canonical(name: str, key: Key) -> str:
    base = re.sub(r"^((ctrl|shift|alt|super)\+)+", "", name)
    if len(base) == 1 or base in set(Keys) or (base and key_to_character(base)):
        return (key_to_character(name) if base == name else None) or name
    raise LessondeskError(
        "bad_setting",
        f"keymap gives {key.id} an unknown key, {name!r}",
        'Write keys as "y", "ctrl+y" or "y,f2".',
    )
