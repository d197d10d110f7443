"""What a sync of the rules file did."""

from collections import Counter
from pathlib import Path
from typing import Literal

from console.service.models.base import Model

RuleAction = Literal["added", "updated", "removed", "proposed", "waiting", "kept"]


class RuleChange(Model):
    """Two actions leave the entry alone: `waiting` is in the inbox, `kept` only in the file."""

    action: RuleAction
    title: str
    body: str
    reason: str | None = None
    rule_id: str | None = None
    pending_id: str | None = None

    @property
    def sentence(self) -> str:
        told = f"{self.action.capitalize()} “{self.title}”"
        return f"{told}: {self.reason}" if self.reason else told


class RulesSync(Model):
    project: str
    file: Path
    changes: list[RuleChange]

    @property
    def summary(self) -> str:
        counts = Counter(change.action for change in self.changes)
        told = ", ".join(f"{number} {action}" for action, number in counts.items())
        return f"Rules of {self.project}: {told or 'nothing to change'}"
