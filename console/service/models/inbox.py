"""What waits for an admin, and what became of it."""

from datetime import datetime
from typing import Any, Literal

from pydantic import ConfigDict

from console.service.models.base import Outcome, Page
from console.service.models.lessons import Kind, Wording
from console.service.models.writes import HoldReason, Match

Status = Literal["pending", "approved", "rejected", "duplicate", "withdrawn"]


class Submission(Wording):
    """A row of the inbox. A `removal` or a `flag` carries the text of the lesson in question."""

    id: str
    type: Literal["lesson", "edit", "removal", "flag"]
    status: Status
    conflict_reason: HoldReason | None = None
    topic: str
    kind: Kind
    category: str | None = None
    tags: list[str] = []
    axes: dict[str, Any] = {}
    extras: dict[str, Any] = {}
    source_ref: str | None = None
    author: str
    agent: str | None = None
    reason: str | None = None
    repeats: int
    matches: list[Match]
    target_id: str | None = None
    target_revision: int | None = None
    lesson_id: str | None = None
    review_note: str | None = None
    reviewed_by: str | None = None
    reviewed_at: datetime | None = None
    created_at: datetime

    @property
    def target(self) -> Match | None:
        """The lesson that a plain approval replaces, or removes."""
        return next((match for match in self.matches if match.id == self.target_id), None)

    @property
    def label(self) -> str:
        """One word for why it is here."""
        if self.type != "lesson":
            return "flagged" if self.type == "flag" else self.type
        if self.kind == "rule":
            return "rule"
        if self.conflict_reason == "previously_declined":
            return "declined"
        if self.conflict_reason == "source_ref_override":
            return "override"
        if self.target is None:
            return "new"
        if self.target.verdict == "related":
            return "update" if self.target.match_type == "source_ref" else "similar"
        return self.target.verdict


class SubmissionPage(Page[Submission]):
    pending: list[Submission]

    @property
    def rows(self) -> list[Submission]:
        return self.pending


class Decision(Outcome):
    model_config = ConfigDict(extra="allow")

    pending_id: str
    status: Status
    lesson_id: str | None = None
    reviewed_by: str
    review_note: str | None = None
