"""The team's other consoles, and what was decided in them."""

from console.service.models.base import Model
from console.service.models.log import Event
from console.service.models.team import Pulse


class OtherConsole(Model):
    """The ids are of submissions or clusters. Only admins learn them, and only of admins."""

    name: str
    open_id: str | None = None
    next_id: str | None = None


class Company(Model):
    pulse: Pulse
    others: list[OtherConsole]


class Settlement(Model):
    event: Event | None = None
