"""Reading a whole list from a store that gives it a page at a time."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from console.service.models import Page
from console.service.session import every_row

Row = TypeVar("Row")


async def all_rows(
    page: Callable[..., Awaitable[Page[Row]]], limit: int | None = None, *, page_size: int
) -> list[Row]:
    """Or the first `limit`. `page` is one of the service's `page` methods, with its filters."""
    size = min(limit or page_size, page_size)
    return [row async for row in every_row(lambda after: page(after=after, limit=size), limit)]
