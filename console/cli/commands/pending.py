"""The inbox's commands."""

from functools import partial
from typing import Annotated, Any, Literal

import typer

from console.cli import parameters
from console.cli.asking import text_or_stdin
from console.cli.invocation import usage_error
from console.cli.outcomes import report
from console.cli.output import facts, on_terminal, say, table
from console.cli.parameters import Limit
from console.cli.parts import Column, Part, Toned
from console.cli.store import connect
from console.cli.wording import (
    dotted,
    headline,
    label_text,
    print_diff,
    print_match,
    when,
    whole_text,
)
from console.errors import LessondeskError
from console.service.client import Service
from console.service.models import Decision, Draft, Match, Submission
from console.service.paging import all_rows
from console.text import counted, short_id

SubmissionId = Annotated[
    str, typer.Argument(metavar="ID", help="The submission's id, or its start.")
]
Note = Annotated[str | None, typer.Option(metavar="TEXT", help="For the submitter and the log.")]
AnyStatus = Literal["pending", "approved", "rejected", "duplicate", "withdrawn", "all"]

_COLUMNS = (
    Column("Id", tone="name"),
    Column("Why"),
    Column("Text", wide=True),
    Column("Times", right=True),
    Column("From", spare=True),
    Column("Topic", spare=True),
    Column("When", right=True, spare=True, tone="faint"),
    Column("Note", spare=True),
)
_PAGE = 100


async def list_pending(
    topic: Annotated[str | None, typer.Argument(metavar="TOPIC", help="Only this topic's.")] = None,
    status: Annotated[
        AnyStatus,
        typer.Option(
            metavar="NAME", help="pending, approved, rejected, duplicate, withdrawn or all."
        ),
    ] = "pending",
    author: Annotated[str | None, typer.Option(metavar="NAME", help="Only this sender's.")] = None,
    limit: Limit = None,
) -> dict[str, Any]:
    """List submissions, oldest first. A member sees only their own.

    Examples:
        lessondesk pending list
        lessondesk pending list PAY-212 --status rejected
    """
    async with connect() as service:
        page = partial(service.inbox.page, status=status, topic=topic, author=author)
        submissions = await all_rows(page, limit, page_size=_PAGE)
    is_whole_inbox = status == "pending" and not (topic or author)
    empty = "Nothing is waiting." if is_whole_inbox else "No submission fits."
    table(_COLUMNS, map(_row, submissions), empty)
    return {"pending": submissions}


async def show(submission: SubmissionId) -> Submission:
    """Show a submission whole, with a word diff against each match.

    Examples:
        lessondesk pending show 9c41d2e0
    """
    async with connect() as service:
        found = await service.inbox.get(submission)
    _print_facts(found)
    compared = found.matches if found.type in ("lesson", "edit") else []
    if not (compared and on_terminal()):  # in a pipe the diff's marks are mixed with the text
        say()
        say(whole_text(found))
    for match in compared:
        print_match(match, found)
        if found.status == "pending" and match is found.target:
            _print_label_changes(found, match)
    if found.status == "pending":
        say()
        say(Toned(_what_approving_does(found), "strong"))
    return found


async def approve(
    submission: SubmissionId,
    note: Note = None,
    replace: Annotated[
        str | None, typer.Option(metavar="LESSON", help="The match to replace, if not the first.")
    ] = None,
    keep_both: Annotated[
        bool, typer.Option("--keep-both", help="Store it beside its match.")
    ] = False,
    revision: Annotated[
        int | None,
        typer.Option(metavar="N", help="The revision replaced; by default the one at queueing."),
    ] = None,
    body: parameters.Body = None,
    title: parameters.Title = None,
) -> Decision:
    """Approve a submission, in place of its match or beside it.

    If the match has changed since, nothing is overwritten and the fresh diff is shown. Approving
    a removal request or a flag removes the lesson; with --body a flagged one is corrected instead.

    Examples:
        lessondesk pending approve 9c41d2e0 --note 'Checked with the API team'
        lessondesk pending approve 9c41d2e0 --keep-both
        lessondesk pending approve 9c41d2e0 --replace 3f2a9c1e --revision 2
    """
    if keep_both and (replace or revision):
        raise usage_error("--keep-both replaces nothing", "Leave out --replace and --revision.")
    changes = Draft(body=body and text_or_stdin(body), title=title)
    async with connect() as service:
        try:
            decision = await service.inbox.approve(
                submission,
                note=note,
                target=replace,
                revision=revision,
                keep_both=keep_both,
                changes=changes,
            )
        except LessondeskError as error:
            if error.code == "stale_revision":
                await _show_fresh_diff(service, submission, changes, error)
            raise
    report(decision)
    return decision


async def reject(submission: SubmissionId, note: Note = None) -> Decision:
    """Reject a submission. If its text comes back it is held, with your note.

    Rejecting a removal request or a flag keeps the lesson.

    Examples:
        lessondesk pending reject 9c41d2e0 --note 'The limit is still 30 seconds'
    """
    async with connect() as service:
        decision = await service.inbox.reject(submission, note)
    report(decision)
    return decision


async def duplicate(
    submission: SubmissionId,
    of: Annotated[
        str | None, typer.Option(metavar="LESSON", help="What it repeats, if not its first match.")
    ] = None,
    note: Note = None,
) -> Decision:
    """Close a submission as a repeat, which counts as one occurrence of its match.

    Examples:
        lessondesk pending duplicate 9c41d2e0
        lessondesk pending duplicate 9c41d2e0 --of 'Pin base images'
    """
    async with connect() as service:
        decision = await service.inbox.mark_duplicate(submission, target=of, note=note)
    report(decision)
    return decision


async def _show_fresh_diff(
    service: Service, submission: str, changes: Draft, error: LessondeskError
) -> None:
    current = await service.lessons.get(error.details["lesson_id"])
    proposed = (await service.inbox.get(submission)).edited(changes)
    print_diff(current, proposed, (f"Now · revision {current.revision}", "Proposed"))
    error.hint = f"Read the fresh diff, then pass --revision {current.revision}."


def _row(submission: Submission) -> list[Part]:
    why = submission.label if submission.status == "pending" else submission.status
    return [
        short_id(submission.id),
        Toned(why, "bad" if why in ("conflict", "flagged") else "plain"),
        headline(submission),
        "" if submission.repeats == 1 and on_terminal() else str(submission.repeats),
        submission.author,
        submission.topic,
        when(submission.created_at),
        submission.review_note or "",
    ]


def _print_facts(submission: Submission) -> None:
    status = submission.status + (f" by {submission.reviewed_by}" if submission.reviewed_by else "")
    sender = submission.author + (f" ({submission.agent})" if submission.agent else "")
    times = submission.repeats > 1 and f"sent {counted(submission.repeats, 'time')}"
    facts(
        [
            ("Id", Toned(submission.id, "name")),
            ("Status", dotted(status, submission.label)),
            ("Note", submission.review_note),
            ("From", dotted(sender, when(submission.created_at), times)),
            ("Reason", submission.reason),
            ("Topic", submission.topic),
            ("Kind", submission.kind),
            ("Category", submission.category),
            ("Tags", ", ".join(submission.tags)),
            ("Source ref", submission.source_ref),
        ]
    )


def _print_label_changes(submission: Submission, target: Match) -> None:
    """An edit sets every label. Another submission only adds to its match's, whose topic stays."""
    labels = {"topic", "kind", "category", "tags", "axes", "source_ref"}
    old, new = target.model_dump(include=labels), submission.model_dump(include=labels)
    if submission.type == "lesson":
        new = {name: value or old[name] for name, value in new.items()}
        new["topic"], new["axes"] = target.topic, target.axes | submission.axes
        new["tags"] = list(dict.fromkeys(target.tags + submission.tags))
    for name in old:
        if old[name] != new[name]:
            before, after = (label_text(side[name]) or "none" for side in (old, new))
            say(f"{name.replace('_', ' ').capitalize()}: {before} → {after}", indent=2)


def _what_approving_does(submission: Submission) -> str:
    if submission.type in ("removal", "flag"):
        return "Approving removes this lesson; rejecting keeps it."
    if target := submission.target:
        moved_on = submission.target_revision not in (None, target.revision)
        how = f" with --revision {target.revision}" if moved_on else ""
        return f"Approving{how} replaces {short_id(target.id)}; --keep-both stores it beside."
    return "Approving stores it as a new lesson."
