"""`lore_update`: records an agent's ratings of the lessons and links that it found."""

from collections.abc import Sequence
from typing import Annotated, Any

from mcp.types import CallToolResult
from pydantic import BeforeValidator, ConfigDict, Field, SkipValidation

from console.agents.tools.base import Arguments, coerce_list, json_reply
from console.errors import LessondeskError
from console.service.client import Service
from console.service.models import Feedback
from console.text import counted


class Rating(Arguments):
    model_config = ConfigDict(extra="ignore")

    id: str
    useful: bool = Field(description="Whether it helped with this task.")
    confidence: int | None = Field(None, ge=1, le=10, description="How right it is.")


# Each item is checked by itself, so that a bad one does not stop the rest.
Ratings = Annotated[list[SkipValidation[Rating]], BeforeValidator(coerce_list)]


class Update(Arguments):
    memory_feedback: Ratings = []
    link_feedback: Ratings = []


async def lore_update(service: Service, given: Update) -> CallToolResult:
    """After a task, rate every lesson and link that a search gave you, in one call. Give a
    confidence of 1 or 2 only when it is factually wrong: that hides it until an admin has looked.
    Give 7 to 9, and useful false, when it is right but was off topic; 5 or 6 when unsure."""
    errors: list[dict[str, Any]] = []
    rated = await service.curation.rate(
        _feedback(given.memory_feedback, errors), _feedback(given.link_feedback, errors)
    )
    errors += [
        {"id": problem.id, "error": "not found" if problem.code == "not_found" else problem.error}
        for problem in rated.errors
    ]
    message = f"Recorded {counted(len(rated.lessons) + len(rated.links), 'rating')}."
    if rated.flagged:
        message += f" Sent {counted(len(rated.flagged), 'lesson')} to an admin as wrong."
    return json_reply(
        {
            "updated_memories": len(rated.lessons),
            "updated_links": len(rated.links),
            "soft_deleted_memories": len(
                {lesson.id for lesson in rated.lessons if lesson.state == "flagged"}
                & set(rated.flagged)
            ),
            "errors": errors,
            "message": message,
        }
    )


def _feedback(items: Sequence[Any], errors: list[dict[str, Any]]) -> list[Feedback]:
    """Returns the valid ratings, and adds the invalid ones to `errors`."""
    valid = []
    for item in items:
        try:
            rating = Rating.read(item)
        except LessondeskError as error:
            rated_id = item.get("id") if isinstance(item, dict) else None
            errors.append({"id": rated_id, "error": error.message})
        else:
            valid.append(Feedback(id=rating.id, useful=rating.useful, accuracy=rating.confidence))
    return valid
