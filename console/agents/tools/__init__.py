"""The MCP tools, by the system whose names and replies each family keeps."""

from console.agents.tools import lorekeeper, motir, playbook, rules, team_brain
from console.agents.tools.base import Family

FAMILIES: dict[str, Family] = {
    "playbook": playbook.FAMILY,
    "team-brain": team_brain.FAMILY,
    "motir": motir.FAMILY,
    "lorekeeper": lorekeeper.FAMILY,
    "rules": rules.FAMILY,
}
