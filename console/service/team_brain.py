"""A topic's latest lessons in Team Brain's own shape, for the clients that expect it."""

from typing import Any

from console.service.client import Service
from console.service.models import Model


class Recent(Model):
    initiative: dict[str, Any]
    since: str | None
    memories: list[dict[str, Any]]
    captures: list[dict[str, Any]]


async def recent(service: Service, topic: str, limit: int | None) -> Recent:
    return await service.session.read("list_recent", Recent, jira_key=topic, limit=limit)
