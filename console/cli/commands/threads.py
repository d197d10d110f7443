"""The inbox's commands that decide nothing: snooze, ask, answer and withdraw."""

from typing import Annotated

import typer

from console.cli import parameters
from console.cli.asking import text_or_stdin
from console.cli.commands.pending import SubmissionId
from console.cli.outcomes import report
from console.cli.store import connect
from console.service.models import Draft
from console.service.models.inbox import Threaded
from console.times import snooze_end


async def snooze(
    submission: SubmissionId,
    until: Annotated[
        str,
        typer.Option(metavar="TIME", help="Such as 3d, monday 9am or dec 3; now wakes it."),
    ] = "1d",
) -> Threaded:
    """Hide a submission from the team's consoles until a time, or until it is sent again.

    It stays in `pending list`. A time without an offset is your own.

    Examples:
        lessondesk pending snooze 9c41d2e0 --until 3d
        lessondesk pending snooze 9c41d2e0 --until 'monday 9:00'
    """
    end = snooze_end(until)
    async with connect() as service:
        outcome = await service.inbox.snooze(submission, end)
    report(outcome)
    return outcome


async def ask(
    submission: SubmissionId,
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="- reads stdin.")],
) -> Threaded:
    """Ask a submission's sender a question. It waits out of the way until they answer.

    A person sees the question in their console, and an agent in its next tool reply.

    Examples:
        lessondesk pending ask 9c41d2e0 'Is that for uploads, or for every request?'
    """
    question = text_or_stdin(question)
    async with connect() as service:
        outcome = await service.inbox.ask(submission, question)
    report(outcome)
    return outcome


async def answer(
    submission: SubmissionId,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="Your answer.")],
    body: parameters.Body = None,
    title: parameters.Title = None,
) -> Threaded:
    """Answer the question on a submission of yours, perhaps with a new text for it.

    Examples:
        lessondesk pending answer 9c41d2e0 'Only for uploads'
        lessondesk pending answer 9c41d2e0 'Fixed' --body 'Uploads time out after 300 seconds'
    """
    changes = Draft(body=body and text_or_stdin(body), title=title)
    async with connect() as service:
        outcome = await service.inbox.answer(submission, text, changes)
    report(outcome)
    return outcome


async def withdraw(submission: SubmissionId) -> Threaded:
    """Take back a submission of yours that still waits.

    Examples:
        lessondesk pending withdraw 9c41d2e0
    """
    async with connect() as service:
        outcome = await service.inbox.withdraw(submission)
    report(outcome)
    return outcome
