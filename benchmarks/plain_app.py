"""A baseline: a bare Textual app or, given a file of lessons, a plain DataTable of them."""

import json
import sys
from pathlib import Path

from textual.app import App
from textual.widgets import Static


class Plain(App):
    def compose(self):
        if len(sys.argv) == 1:
            yield Static("Ready")
            return
        from rich.text import Text
        from textual.widgets import DataTable

        table = DataTable(cursor_type="row")
        table.add_columns("Ready", "Lesson")
        rows = map(json.loads, Path(sys.argv[1]).read_text().splitlines())
        table.add_rows((row["confidence"], Text(row["body"][:70])) for row in rows)
        yield table


Plain().run()
