"""The log's events, their groups, and what an undo answers."""

from datetime import datetime

from pydantic import ConfigDict

from console.service.models.base import Model, Outcome, Page
from console.text import counted


class Group(Model):
    """A large action, such as an import. It has one event for each batch."""

    id: int
    name: str | None = None
    events: int
    lessons: int
    finished: bool
    partly_undone: bool


class Event(Model):
    """With `group`, this row stands for the whole group, and has the id of its latest event."""

    id: int
    action: str
    actor: str
    agent: str | None = None
    summary: str
    note: str | None = None
    lesson_id: str | None = None
    submission_id: str | None = None
    undoable: bool
    undone_by: int | None = None
    group_id: int | None = None
    group: Group | None = None
    created_at: datetime

    @property
    def name(self) -> str:
        return f"group {self.group.id}" if self.group else f"event {self.id}"

    @property
    def caveat(self) -> str | None:
        """Whether the event is undone, partly undone or unfinished. Its summary does not say."""
        if self.undone_by:
            return "undone"
        if self.group and self.group.partly_undone:
            return "partly undone"
        return "unfinished" if self.group and not self.group.finished else None


class EventPage(Page[Event]):
    events: list[Event]

    @property
    def rows(self) -> list[Event]:
        return self.events


class Blocked(Model):
    """Something that an undo left as it is. `obstacle` is the later event that changed it."""

    lesson_id: str | None = None
    title: str | None = None
    obstacle: int | None = None
    reason: str


class Undone(Outcome):
    """For a group, `undone` is its row in the log, and `events` are those fully undone."""

    model_config = ConfigDict(extra="allow")

    undone: Event
    events: list[Event] = []
    group_id: int | None = None
    blocked: list[Blocked] = []

    @property
    def blocked_heading(self) -> str:
        noun = "lesson" if all(row.lesson_id for row in self.blocked) else "record"
        return f"{counted(len(self.blocked), noun)} stayed, having changed since"
