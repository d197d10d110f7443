"""The dashboard's figures. They count live lessons unless their name says otherwise."""

from datetime import date, datetime

from console.service.models.base import Model


class Recurring(Model):
    id: str
    title: str
    recurrence_count: int


class Day(Model):
    day: date
    written: int
    decided: int
    votes: int
    other: int


class Stats(Model):
    total: int
    by_category: dict[str, int]
    avg_confidence: float | None
    low_confidence_count: int
    low_confidence_titles: list[str]
    duplicate_titles: list[str]
    duplicate_title_count: int = 0
    by_kind: dict[str, int] = {}
    by_state: dict[str, int] = {}
    confidence_histogram: list[int] = []  # tenths; the last one includes 1.0
    most_recurring: list[Recurring] = []
    dormant: int = 0
    dormant_soon: int = 0
    flagged: int = 0
    pending: int = 0
    oldest_pending_at: datetime | None = None
    pending_by_age: dict[str, int] = {}  # day, week, month, older
    duplicate_clusters: int = 0
    conflict_clusters: int = 0
    activity: list[Day] = []
    source: str = "store"
