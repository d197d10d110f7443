"""A window on a list of any length, filled from keyset pages."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, Protocol, Self, TypeVar

Row = TypeVar("Row")
Row_co = TypeVar("Row_co", covariant=True)


class Paged(Protocol[Row_co]):
    @property
    def rows(self) -> Sequence[Row_co]: ...
    @property
    def next(self) -> str | None: ...


Fetch = Callable[[str | None], Awaitable[Paged[Row]]]


@dataclass(frozen=True)
class Batch(Generic[Row]):
    """A page of a list that the store does not page."""

    rows: Sequence[Row]
    next: str | None = None


@dataclass(frozen=True)
class Window(Generic[Row]):
    """The pages around the cursor. Of earlier pages, only where each starts is kept."""

    pages: list[Paged[Row]] = field(default_factory=list)
    starts: list[tuple[str | None, int]] = field(default_factory=lambda: [(None, 0)])
    """The keyset cursor and row number of each page, up to the first that is held."""

    @property
    def rows(self) -> list[Row]:
        return [row for page in self.pages for row in page.rows]

    @property
    def skipped(self) -> int:
        return self.starts[-1][1]

    @property
    def has_more(self) -> bool:
        return not self.pages or self.pages[-1].next is not None

    async def extended(self, fetch: Fetch[Row]) -> Self:
        after = self.pages[-1].next if self.pages else self.starts[-1][0]
        return replace(self, pages=[*self.pages, await fetch(after)])

    def emptied(self, *, back: bool = False) -> Self:
        """A window with no rows, to be read again from its first page or the one before."""
        starts = self.starts[:-1] if back and self.skipped else self.starts
        return replace(self, pages=[], starts=starts)

    def without_first_page(self) -> Self:
        first, *rest = self.pages
        start = (first.next, self.skipped + len(first.rows))
        return replace(self, pages=rest, starts=[*self.starts, start])
