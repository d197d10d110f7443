import random
from bisect import bisect_right

from console.tui.feed import Feed
from console.tui.paging import Batch


def feed_over(numbers):
    async def fetch(after):
        start = 0 if after is None else bisect_right(numbers, int(after))
        rows = numbers[start : start + 100]
        return Batch(rows, str(rows[-1]) if start + 100 < len(numbers) else None)

    return Feed(fetch, lambda row: row)


async def loaded(feed, *, afresh=False):
    if afresh:
        await feed.load(afresh=True)
    while feed.wants_page:
        await feed.load(afresh=False)


async def test_scrolling_there_and_back_meets_every_row_and_holds_few():
    feed = feed_over(list(range(100_000)))
    await loaded(feed)
    for expected in [*range(10, 100_000, 10), *range(99_980, -1, -10)]:
        feed.move_to(feed.index + expected - feed.current)
        await loaded(feed)
        assert feed.current == expected == feed.skipped + feed.index
        assert len(feed.rows) <= 300


async def test_the_cursor_keeps_its_row_whatever_others_add_and_remove():
    chance = random.Random(1)
    numbers = list(range(0, 6000, 4))
    feed = feed_over(numbers)
    await loaded(feed)
    for _ in range(500):
        feed.move_to(feed.index + chance.randint(-8, 12))
        before = feed.current
        numbers[:] = sorted(set(numbers) ^ {before + chance.randint(-60, 60) for _ in range(5)})
        await loaded(feed, afresh=True)
        assert feed.current == before
        assert (feed.departed is None) == (before in numbers)


async def test_a_taken_row_stays_hidden_until_the_store_has_answered():
    feed = feed_over([1, 2, 3])
    await loaded(feed)
    feed.take(1)
    await loaded(feed, afresh=True)
    assert feed.rows == [2, 3]
    feed.give_back(1)
    assert (feed.rows, feed.current) == ([1, 2, 3], 1)
