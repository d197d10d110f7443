"""The one path of every change: act, report, refresh, offer undo."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any, Protocol

from console.crash_log import explained
from console.errors import LessondeskError, UnavailableError
from console.service.client import Service
from console.service.models import Blocked, Guarded, Outcome, Undone
from console.tui import styled_text as styled

Call = Callable[[], Awaitable[Outcome]]


@dataclass(frozen=True)
class Change:
    """One write, and what the screen does when it is answered or undone."""

    call: Call
    done: Callable[[Any], None] = lambda _: None
    refused: Callable[[LessondeskError], None] = lambda _: None
    undone: Callable[[], None] = lambda: None


class Reporter(Protocol):
    """Where the result of a change is told. In the console this is the frame."""

    def say(self, text: str, tone: str = ..., *, undoable: bool = ...) -> None: ...
    def complain(self, error: Exception) -> None: ...
    def changed(self) -> None: ...


@dataclass
class _Step:
    """What one key did, which one `u` takes back."""

    events: list[tuple[int, Change]] = field(default_factory=list)


class Actions:
    """Runs changes in the background, one at a time, in the order in which they were asked for."""

    def __init__(self, service: Service, reporter: Reporter) -> None:
        self._service = service
        self._reporter = reporter
        self._turn = asyncio.Lock()
        self._steps: list[_Step] = []
        self._under_way: set[asyncio.Task[None]] = set()
        self.failures: list[LessondeskError] = []
        """Refusals since `finish` was called, which the screen had no time to show."""
        self._finishing = False
        self.blocked: dict[int, list[Blocked]] = {}
        """By group, what its undo had to leave as it is."""

    @property
    def under_way(self) -> int:
        return len(self._under_way)

    def perform(self, *changes: Change, says: str | None = None) -> None:
        """Make the changes as one step of undo. `says` replaces the store's own summary."""
        step = _Step()
        self._steps.append(step)
        self._start(self._perform(step, changes, says))

    def undo(self, event_id: int | None = None) -> None:
        """Undo the event named, or else the last key's changes, even if they are under way."""
        step = self._steps.pop() if self._steps and event_id is None else None
        if step:
            self._start(self._undo_step(step))
        else:
            self._start(self._undo_group(None) if event_id is None else self._undo_event(event_id))

    def undo_group(self, group_id: int) -> None:
        self._start(self._undo_group(group_id))

    async def finish(self) -> None:
        self._finishing = True
        while self._under_way:
            await asyncio.wait(self._under_way)

    def _start(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(self._in_turn(work))
        self._under_way.add(task)
        task.add_done_callback(self._under_way.discard)

    async def _in_turn(self, work: Coroutine[None, None, None]) -> None:
        async with self._turn:
            try:
                await work
            except Exception as error:
                self._fail(explained(error))
        try:
            self._reporter.changed()
        except Exception as error:  # nothing awaits this task, so nobody else would tell of it
            self._reporter.complain(error)

    async def _perform(self, step: _Step, changes: tuple[Change, ...], says: str | None) -> None:
        outcomes = []
        for change in changes:
            try:
                outcome = await change.call()
            except Exception as error:
                refusal = explained(error)
                self._fail(refusal)
                change.refused(refusal)
                continue
            if outcome.event_id is not None:
                step.events.append((outcome.event_id, change))
            outcomes.append(outcome)
            if len(outcomes) == len(changes):
                self._reporter.say(says or _summary(outcome), undoable=bool(step.events))
            change.done(outcome)

    async def _undo_step(self, step: _Step) -> None:
        if not step.events:
            self._reporter.say(
                "Your last action changed nothing, so nothing was undone", styled.WARN
            )
        count = len(step.events)
        while step.events:
            event_id, change = step.events[-1]
            try:
                await self._undo_event(event_id)
            except UnavailableError:
                self._steps.append(step)
                raise
            step.events.pop()
            change.undone()
        if count > 1:
            self._reporter.say(f"Undid all {count} decisions")

    async def _undo_event(self, event_id: int) -> None:
        self._report_undo(await self._service.log.undo(event_id))

    async def _undo_group(self, group_id: int | None) -> None:
        """Without a group, the latest action from before this console was opened."""

        def show_progress(done: int, total: int) -> None:
            self._reporter.say(f"Undoing: {done:,} of {total:,} lessons", styled.WARN)

        try:
            outcome = await self._service.log.undo_group(group_id, show_progress)
        except LessondeskError as error:
            if "blocked" in error.details:
                self.blocked[error.details["group_id"]] = error.details["blocked"]
            raise
        self._report_undo(outcome)

    def _report_undo(self, outcome: Undone) -> None:
        self._steps = [
            step for step in self._steps if [n for n, _ in step.events] != [outcome.undone.id]
        ]
        if outcome.group_id:
            self.blocked[outcome.group_id] = outcome.blocked
        if outcome.blocked:
            told = f"{_summary(outcome)}. {outcome.blocked_heading}: see the Log"
            self._reporter.say(told, styled.WARN)
        else:
            self._reporter.say(_summary(outcome))

    def _fail(self, error: LessondeskError) -> None:
        self._reporter.complain(error)
        if self._finishing:
            self.failures.append(error)


def _summary(outcome: Outcome) -> str:
    told = styled.sentence(outcome.summary or "nothing changed")
    if isinstance(outcome, Guarded) and outcome.pending_id:
        return f"{told if outcome.summary else 'Sent again'}: it waits in the inbox"
    if outcome.updated_in != ["store"]:
        return f"{told} (saved in the {' and the '.join(outcome.updated_in)})"
    return told
