import time
from datetime import UTC, datetime

import pytest

from console.errors import LessondeskError
from console.times import future_time, past_time

# A Wednesday, 13:00 in Berlin, four days before its clocks go forward.
NOW = datetime(2026, 3, 25, 12, tzinfo=UTC)


@pytest.fixture(autouse=True)
def in_berlin():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        yield
    time.tzset()


def local(moment):
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("3d", "2026-03-22 13:00"),
        ("1h30m", "2026-03-25 11:30"),
        ("2 Weeks ago", "2026-03-11 13:00"),
        ("last month", "2026-02-25 13:00"),
        ("an hour ago", "2026-03-25 12:00"),
        ("today", "2026-03-25 00:00"),
        ("yesterday 5pm", "2026-03-24 17:00"),
        ("mon", "2026-03-23 00:00"),
        ("wednesday", "2026-03-25 00:00"),
        ("last wednesday", "2026-03-18 00:00"),
        ("9:30", "2026-03-25 09:30"),
        ("14:00", "2026-03-24 14:00"),
        ("dec 3", "2025-12-03 00:00"),
        ("february", "2026-02-01 00:00"),
        ("31/01/2026", "2026-01-31 00:00"),
        ("2026-01-02", "2026-01-02 00:00"),
        ("2026-01-02T10:00:00Z", "2026-01-02 11:00"),
        ("2026-01-02T10:00:00.05-03:00", "2026-01-02 14:00"),
    ],
)
def test_a_past_time_is_read_as_people_type_it(typed, meant):
    assert local(past_time(typed, NOW)) == meant


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2h", "2026-03-25 15:00"),
        ("in 3 days", "2026-03-28 13:00"),
        ("tomorrow", "2026-03-26 00:00"),
        ("monday at 9am", "2026-03-30 09:00"),
        ("wednesday", "2026-04-01 00:00"),
        ("9:30", "2026-03-26 09:30"),
        ("jan 5", "2027-01-05 00:00"),
    ],
)
def test_a_future_time_is_read_as_people_type_it(typed, meant):
    assert local(future_time(typed, NOW)) == meant


@pytest.mark.parametrize(
    ("read", "typed", "cause"),
    [
        (past_time, "", "cannot be read"),
        (past_time, "7", "cannot be read"),
        (past_time, "soonish", "cannot be read"),
        (past_time, "99999999999 years", "cannot be read"),
        (past_time, "9:00 PST", "cannot be read"),
        (past_time, "03/04/2025", "day first or month first"),
        (past_time, "tomorrow", "is in the future"),
        (future_time, "tomorrow 9", "cannot be read"),
        (future_time, "2 days ago", "not in the future"),
        (future_time, "2020-01-31", "not in the future"),
    ],
)
def test_a_time_that_is_unclear_or_on_the_wrong_side_of_now_is_refused(read, typed, cause):
    with pytest.raises(LessondeskError, match=cause):
        read(typed, NOW)
