"""Arguments and options that several commands take."""

from typing import Annotated

import typer

LessonName = Annotated[
    str, typer.Argument(metavar="LESSON", help="Its title, or the start of its id.")
]
Limit = Annotated[
    int | None, typer.Option("--limit", "-n", min=1, metavar="N", help="Stop after this many.")
]
Reason = Annotated[
    str | None, typer.Option(metavar="TEXT", help="Why; shown if the text is sent again.")
]
