"""The event log, and undo."""

from console.service.models import EventPage, Undone
from console.service.session import Session


class Log:
    def __init__(self, session: Session) -> None:
        self._session = session

    async def page(
        self,
        *,
        actor: str | None = None,
        action: str | None = None,
        lesson: str | None = None,
        after: str | None = None,
        limit: int = 100,
    ) -> EventPage:
        """Newest first."""
        return await self._session.read(
            "list_events",
            EventPage,
            actor=actor,
            action=action,
            lesson=lesson,
            after=after,
            limit=limit,
        )

    async def undo(self, event_id: int | None = None) -> Undone:
        """Without an event, the caller's own latest action that still stands."""
        return await self._session.write("undo_event", Undone, needs="member", event_id=event_id)
