"""Finds the stylesheets and reads the themes beside them."""

import tomllib
from pathlib import Path

from textual.theme import Theme

from console.errors import LessondeskError

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the folder inside the package; a checkout has it beside it.
STYLES = _PACKAGE / "styles" if (_PACKAGE / "styles").is_dir() else _PACKAGE.parent / "styles"


def load_themes(wanted: str) -> dict[str, Theme]:
    """Every theme by name. Refuses if `wanted` is not among them."""
    tables = tomllib.loads((STYLES / "themes.toml").read_text(encoding="utf-8"))
    if wanted not in tables:
        raise LessondeskError(
            "bad_setting", f"There is no theme {wanted!r}", f"Set theme to {' or '.join(tables)}."
        )
    return {name: Theme(name=name, **table) for name, table in tables.items()}
