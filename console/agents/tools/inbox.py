"""`answer`: an agent answers an admin's question about something that it sent for review."""

from mcp.types import CallToolResult
from pydantic import Field

from console.agents.tools.base import Arguments, Family, Tool, json_reply
from console.service.client import Service
from console.service.models import Draft


class Answer(Arguments):
    pending_id: str = Field(description="The submission that the question is about.")
    text: str = Field(description="Your answer. If you do not know, say so.")
    body: str | None = Field(None, description="A whole new text, if the submission needs one.")
    title: str | None = Field(None, description="A new title, if it needs one.")


async def answer(service: Service, given: Answer) -> CallToolResult:
    """Answer an admin's question about a text that you sent for review. Such questions come with
    the replies of the other tools. The submission then goes back to the admin."""
    changes = Draft(body=given.body, title=given.title)
    reply = await service.inbox.answer(given.pending_id, given.text, changes)
    reworded = ", with its new text" if reply.thread[-1].reworded else ""
    message = f"Answered. The submission is back with the admins{reworded}."
    return json_reply({"message": message} | reply.model_dump())


FAMILY = Family([Tool(answer, Answer, "member")])
