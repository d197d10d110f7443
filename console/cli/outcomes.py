"""Telling the user what became of a write."""

from console.cli.invocation import current
from console.cli.output import Toned, say
from console.service.models import Lesson, Outcome
from console.text import short_id

_PLACES = {"file": "the lessons file", "store": "the store"}


def report(outcome: Outcome, sentence: str | None = None, *, undoable: bool = True) -> None:
    """The sentence, by default the log's; where the change landed; and how to undo it."""
    say(sentence or as_sentence(outcome.summary or "nothing changed"))
    report_landing(outcome, undoable=undoable)


def report_landing(outcome: Outcome, *, undoable: bool = True) -> None:
    if "store" not in outcome.updated_in:
        say("Changed in the lessons file only; `lessondesk sync` sends it to the store.")
    elif len(outcome.updated_in) > 1:
        say(f"Changed in {' and '.join(_PLACES[place] for place in outcome.updated_in)}.")
    if outcome.event_id and undoable:
        say(Toned(f"Undo: {command_line(f'undo {outcome.event_id}')}", "faint"))


def command_line(arguments: str) -> str:
    """A command to suggest. Copied from the demo, it must not reach the real store."""
    return f"lessondesk {'--demo ' if current().flags.get('demo') else ''}{arguments}"


def named(lesson: Lesson) -> str:
    return f"“{lesson.title}” ({short_id(lesson.id)})"


def as_sentence(summary: str) -> str:
    return f"{summary[:1].upper()}{summary[1:]}."
