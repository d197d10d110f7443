"""Reading a whole list from a store that gives it a page at a time."""

from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TypeVar

from console.service.models import Page

Row = TypeVar("Row")


async def every_row(
    fetch: Callable[[str | None], Awaitable[Page[Row]]], limit: int | None = None
) -> AsyncIterator[Row]:
    """The rows of every page, or the first `limit`. `fetch` takes the cursor to start after."""
    after, yielded = None, 0
    while True:
        page = await fetch(after)
        for row in page.rows:
            if yielded == limit:
                return
            yielded += 1
            yield row
        if (after := page.next) is None or yielded == limit:
            return


async def all_rows(
    page: Callable[..., Awaitable[Page[Row]]], limit: int | None = None, *, page_size: int
) -> list[Row]:
    """A list of all rows, or the first `limit`. `page` is a `page` method, with filters bound."""
    size = min(limit or page_size, page_size)
    return [row async for row in every_row(lambda after: page(after=after, limit=size), limit)]
