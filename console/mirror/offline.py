"""The store's replies to a vote, a removal and statistics, worked out from the file alone."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from console.errors import LessondeskError
from console.mirror.lessons_file import LessonsDocument
from console.service.models import Changed, LessonStory, Stats
from console.text import text_key
from console.transfer.formats.json_readers import PLAYBOOK_CONFIDENCE
from console.transfer.rows import LessonRow

_VOTE_STEP = 0.05
_LOW_CONFIDENCE = 0.5


def only(rows: Sequence[LessonRow], name: str) -> LessonRow:
    if len(rows) > 1:
        listed = "; ".join(f"{_id(row)} ({' '.join(row.body.split())[:40]})" for row in rows[:20])
        raise LessondeskError(
            "ambiguous",
            f"{name} fits {len(rows)} lessons: {listed}",
            "Name one by its id.",
            {"lessons": [{"id": _id(row), "title": _title(row)} for row in rows[:20]]},
        )
    return rows[0]


def vote(document: LessonsDocument, row: LessonRow, direction: str) -> Changed:
    was = _confidence(row)
    now = round(min(max(was + (_VOTE_STEP if direction == "up" else -_VOTE_STEP), 0), 1), 6)
    counter = f"{direction}votes"
    changes = {"confidence": now, counter: (getattr(row, counter) or 0) + 1}
    document.update(document.entry_of(row), changes)
    return _changed(row, f"voted {direction} “{_title(row)}”, {was:.2f} → {now:.2f}", changes)


def remove(document: LessonsDocument, row: LessonRow, reason: str | None) -> Changed:
    document.remove(document.entry_of(row))
    return _changed(row, f"removed “{_title(row)}”", {"state": "removed", "state_reason": reason})


def story(row: LessonRow) -> LessonStory:
    histories = ("revisions", "votes", "ratings", "occurrences", "links", "merged")
    unknown = {"voters": 0, "vouched": False, "trusted": False} | dict.fromkeys(histories, ())
    return LessonStory.model_validate(_lesson(row) | unknown)


def stats(rows: Sequence[LessonRow]) -> Stats:
    low = sorted((row for row in rows if _confidence(row) < _LOW_CONFIDENCE), key=_confidence)
    titles = Counter(text_key(_title(row)) for row in rows)
    spellings = {text_key(_title(row)): _title(row) for row in reversed(rows)}
    repeated = [spellings[title] for title, count in titles.most_common() if count > 1]
    tenths = Counter(min(int(round(_confidence(row) * 10, 6)), 9) for row in rows)
    return Stats(
        total=len(rows),
        by_category=Counter(row.category for row in rows if row.category),
        avg_confidence=round(sum(map(_confidence, rows)) / len(rows), 4) if rows else None,
        low_confidence_count=len(low),
        low_confidence_titles=[_title(row) for row in low[:10]],
        duplicate_titles=repeated[:100],
        duplicate_title_count=len(repeated),
        confidence_histogram=[tenths[tenth] for tenth in range(10)],
        source="file",
    )


def _changed(row: LessonRow, summary: str, changes: dict[str, Any]) -> Changed:
    outcome = {"result": "changed", "summary": summary, "updated_in": ["file"]}
    return Changed.model_validate(_lesson(row) | changes | outcome)


def _lesson(row: LessonRow) -> dict[str, Any]:
    created_at = row.created_at or datetime.now(UTC)
    return {
        "id": _id(row),
        "title": _title(row),
        "topic": "GENERAL",
        "author": "unknown",
        "revision": 1,
        "confidence": _confidence(row),
        "upvotes": 0,
        "downvotes": 0,
        "score": 5,
        "recurrence_count": 1,
        "dormant": False,
        "actions": ["vote", "remove"],
        **dict.fromkeys(("created_at", "updated_at", "last_occurred_at"), created_at),
        **row.model_dump(exclude_none=True),
    }


def _id(row: LessonRow) -> str:
    return row.source_id or row.import_key


def _title(row: LessonRow) -> str:
    return row.title or row.body.partition("\n")[0][:80]


def _confidence(row: LessonRow) -> float:
    return PLAYBOOK_CONFIDENCE if row.confidence is None else row.confidence
