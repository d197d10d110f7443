import asyncio

import pytest

from console.errors import UnavailableError
from console.tui.loading import Loader, LoadState


class Reads:
    """A loader whose reads each wait until the test ends them."""

    def __init__(self):
        self.began_from, self.errors, self.workers, self.pages_wanted = [], [], [], 0
        self._answers = asyncio.Queue()
        self.loader = Loader(self._read, self.errors.append, self._run, lambda: self.pages_wanted)

    def _run(self, work):
        self.workers.append(asyncio.create_task(work))

    async def _read(self, began_from):
        self.began_from.append(began_from)
        if error := await self._answers.get():
            raise error
        self.pages_wanted = max(0, self.pages_wanted - 1)

    async def end(self, *answers):
        for answer in answers:
            self._answers.put_nowait(answer)
        await asyncio.wait_for(self.workers[-1], 20)


@pytest.fixture
async def reading():
    reads = Reads()
    reads.loader.start()
    await asyncio.sleep(0)
    assert reads.loader.state is LoadState.READING
    return reads


async def test_many_changes_during_a_read_cost_one_more(reading):
    for _ in range(5):
        reading.loader.reload()
    await reading.end(None, None)
    assert reading.began_from == [LoadState.QUEUED] * 2
    assert (reading.loader.state, len(reading.workers)) == (LoadState.CURRENT, 1)


async def test_a_change_by_this_console_is_not_forgotten_behind_another(reading):
    reading.loader.reload(own=True)
    reading.loader.reload()
    await reading.end(None, None)
    assert reading.began_from[1:] == [LoadState.QUEUED_OWN]


async def test_what_is_current_is_read_only_for_a_page(reading):
    await reading.end(None)
    reading.loader.start()
    assert len(reading.workers) == 1
    reading.pages_wanted = 2
    reading.loader.start()
    await reading.end(None, None)
    assert reading.began_from[1:] == [LoadState.READING] * 2


async def test_a_failed_read_is_told_and_waits_for_the_next_start(reading):
    await reading.end(down := UnavailableError("down"))
    assert (reading.loader.state, reading.errors) == (LoadState.STALE, [down])
    reading.loader.start()
    await reading.end(None)
    assert reading.loader.state is LoadState.CURRENT
