"""The event log, and undo."""

from collections.abc import Callable

from console.errors import LessondeskError
from console.service.models import EventPage, Outcome, Undone
from console.service.session import Session

Progress = Callable[[int, int], None]
"""A callback that takes the number of a group's lessons that are done, and the total."""


class _Step(Undone):
    lessons: int = 0
    next: str | None = None


class Log:
    def __init__(self, session: Session) -> None:
        self._session = session

    async def page(
        self,
        *,
        actor: str | None = None,
        action: str | None = None,
        lesson: str | None = None,
        group_id: int | None = None,
        grouped: bool = False,
        after: str | None = None,
        limit: int = 100,
    ) -> EventPage:
        """Events, newest first. `grouped` gives one row a group; `group_id` one group's events."""
        return await self._session.read(
            "list_events",
            EventPage,
            actor=actor,
            action=action,
            lesson=lesson,
            group_id=group_id,
            grouped=grouped,
            after=after,
            limit=limit,
        )

    async def undo(self, event_id: int | None = None) -> Undone:
        """Undo an event, or by default the caller's latest action, with its whole group."""
        if event_id is None:
            return await self.undo_group()
        return await self._session.write("undo_event", Undone, needs="member", event_id=event_id)

    async def undo_group(
        self, group_id: int | None = None, progress: Progress = lambda done, total: None
    ) -> Undone:
        """Undo as much of a group as possible. By default, undo the caller's latest action.

        Each step is saved, so an undo that is cut off goes on when it is asked for again.
        """
        steps = [await self._step(group_id, None)]
        while (last := steps[-1]).next and last.undone.group:
            done = sum(step.lessons + len(step.blocked) for step in steps)
            progress(done, last.undone.group.lessons)
            steps.append(await self._step(last.group_id, last.next))
        undone = _joined(steps)
        if undone.event_id is None and undone.blocked:
            raise _all_blocked(undone)
        return undone

    async def finish_group(self, group_id: int) -> Outcome:
        return await self._session.write("finish_group", Outcome, needs="admin", group_id=group_id)

    async def _step(self, group_id: int | None, after: str | None) -> _Step:
        return await self._session.write(
            "undo_group", _Step, needs="member", group_id=group_id, after=after
        )


def _joined(steps: list[_Step]) -> Undone:
    last = steps[-1]
    return Undone(
        event_id=next((step.event_id for step in reversed(steps) if step.event_id), None),
        summary=last.summary,
        changed_lesson_ids=sorted({id for step in steps for id in step.changed_lesson_ids}),
        updated_in=max((step.updated_in for step in steps), key=len),
        undone=last.undone,
        events=[event for step in steps for event in step.events],
        group_id=last.group_id,
        blocked=[row for step in steps for row in step.blocked],
    )


def _all_blocked(undone: Undone) -> LessondeskError:
    first, *others = undone.blocked
    more = f", and {len(others):,} more have changed too" if others else ""
    return LessondeskError(
        "cannot_undo",
        f"what stands of group {undone.group_id} cannot be undone: {first.reason}{more}",
        f"Undo event {first.obstacle} first, and then group {undone.group_id} again."
        if first.obstacle
        else None,
        {"group_id": undone.group_id, "obstacle": first.obstacle, "blocked": undone.blocked},
    )
