"""`propose_rule`: an agent proposes a rule, and an admin decides."""

from mcp.types import CallToolResult
from pydantic import Field

from console.agents.tools.base import Arguments, Family, Tool
from console.agents.tools.outcomes import write_reply
from console.rules.sync import Rules, proposal_outcome
from console.service.client import Service


class Proposal(Arguments):
    rule: str = Field(description="The principle, as an instruction that holds beyond this task.")
    title: str | None = Field(None, description="A short name for it.")
    project: str | None = Field(None, description="By default, the repository that you work in.")


async def propose_rule(service: Service, given: Proposal) -> CallToolResult:
    """Offer a rule for the project after the user has corrected you. State the principle and ask
    the user first; call this only if they agree. An admin then decides."""
    reply = await Rules(service).propose(given.rule, given.title, given.project)
    return write_reply(reply, proposal_outcome(reply))


FAMILY = Family([Tool(propose_rule, Proposal, "member")])
