from tests.support.storm import weather


async def test_every_acknowledged_write_is_there_once_after_lost_replies_and_a_kill(tmp_path):
    tally = await weather(tmp_path, steps=15, kills=1, seed=1)
    assert min(tally["kills"], tally["gateway drop"], tally["gateway 503"]) >= 1
    assert tally["acknowledged"] > 100
