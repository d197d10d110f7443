"""Embeds what lacks a vector, and brings the stored clusters up to date."""

from collections.abc import Callable

from console.service.client import Service
from console.service.models import ScanProgress, ScanReport


async def scan(
    service: Service, on_progress: Callable[[ScanProgress], None] | None = None
) -> ScanReport:
    raise NotImplementedError
