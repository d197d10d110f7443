"""Reads a time as people type it: `3d`, `2 hours ago`, `monday 9am`, `dec 3`, `2026-01-31`.

A time without an offset is local, and a day without a time is its midnight.
"""

import re
from datetime import UTC, datetime, time, timedelta
from typing import Any

from console.errors import LessondeskError

_UNITS = {
    "minutes": "m|mins?|minutes?",
    "hours": "h|hrs?|hours?",
    "days": "d|days?",
    "weeks": "w|wks?|weeks?",
    "months": "mos?|months?",
    "years": "y|yrs?|years?",
}
_UNIT = "|".join(f"(?P<{unit}>{spellings})" for unit, spellings in _UNITS.items())
_PART = rf"(?P<count>\d+|an? |last |next ) ?(?:{_UNIT})(?![a-z]) ?"
_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_EITHER_ORDER = re.compile(r"(?<![\d/.:-])(0?[1-9]|1[0-2])[/.-](?!\1\b)(0?[1-9]|1[0-2])\b")
_CLOCK = re.compile(r"(at )?\d+(:[\d:]+| ?[ap]m|:\d+ ?[ap]m)( ?(utc|z|[+-][\d:]+))?")
_LONGEST = 80


def past_time(text: str, now: datetime | None = None) -> datetime:
    """For `--since`: `3d` is three days ago, and `monday` is the latest one."""
    now = now or datetime.now(UTC)
    examples = "Write a span or a date: 2h, 3d, yesterday, monday, dec 3 or 2026-01-31."
    moment = _read(text, now, -1, examples)
    if moment > now:
        raise LessondeskError("invalid", f"“{text}” is in the future", examples)
    return moment


def future_time(text: str, now: datetime | None = None) -> datetime:
    """For `--until`: `3d` is in three days, and `monday` is the next one."""
    now = now or datetime.now(UTC)
    examples = "Write a span or a date: 2h, 3d, tomorrow, monday 9am or dec 3."
    moment = _read(text, now, 1, examples)
    if moment <= now:
        raise LessondeskError("invalid", f"“{text}” is not in the future", examples)
    return moment


def _read(text: str, now: datetime, direction: int, examples: str) -> datetime:
    words = " ".join(text.lower().split())
    try:
        if len(words) > _LONGEST or not re.search(r"[^\d\s]", words):
            raise ValueError("a bare number could be a day, an hour or a span")
        if re.search(r"^last | ago$", words):
            direction = -1
        elif re.match(r"(next|in) ", words):
            direction = 1
        moment = _from_span(words, now, direction) or _from_date(words, now, direction)
        return moment.astimezone(UTC)
    except (ValueError, ArithmeticError) as error:
        message = f"“{text[:_LONGEST]}” cannot be read as a time"
        raise LessondeskError("invalid", message, examples) from error


def _from_span(words: str, now: datetime, direction: int) -> datetime | None:
    from dateutil.relativedelta import relativedelta

    if words == "now":
        return now
    words = words.removeprefix("in ").removesuffix(" ago")
    if re.sub(_PART, "", words):
        return None
    for part in re.finditer(_PART, words):
        count = int(part["count"]) if part["count"].isdecimal() else 1
        step: dict[str, Any] = {str(part.lastgroup): count * direction}
        now += relativedelta(**step)
    return now


def _from_date(words: str, now: datetime, direction: int) -> datetime:
    """The nearest moment in that direction that fits what the words say."""
    from dateutil import parser
    from dateutil.relativedelta import relativedelta

    if found := _EITHER_ORDER.search(words):
        raise LessondeskError(
            "invalid",
            f"“{found[0]}” can be read day first or month first",
            "Name the month, as in dec 3, or write 2026-12-03.",
        )
    today = datetime.combine(now.astimezone().date(), time())

    def parse(spelled: str, day: datetime) -> datetime:
        if re.fullmatch(r"(at )?\d*", spelled):
            raise ValueError("a bare number could be a day or an hour")
        return parser.parse(spelled.upper(), default=day, tzinfos=_offset).astimezone()

    first, _, rest = re.sub(r"^(last|next) ", "", words).partition(" ")
    days = _DAYS[first] if first in _DAYS else _days_to(first, today, direction, words)
    if days is not None:
        return parse(rest or "0:00", today + timedelta(days))
    if _CLOCK.fullmatch(words):
        start, step = today, relativedelta(days=direction)
    else:
        start, step = today.replace(month=1, day=1), relativedelta(years=direction)
    moment = parse(words, start)
    return moment if (moment > now) == (direction > 0) else parse(words, start + step)


def _days_to(weekday: str, today: datetime, direction: int, words: str) -> int | None:
    """Looking back, today's own weekday is today. After `last`, or looking ahead, it is not."""
    for number, name in enumerate(_WEEKDAYS):
        if len(weekday) >= 3 and name.startswith(weekday):
            days = (number - today.weekday()) * direction % 7
            return direction * (days or (7 if direction > 0 or words.startswith("last ") else 0))
    return None


def _offset(zone: str | None, seconds: int | None) -> int | None:
    # dateutil would ignore a zone that it does not know, and so be hours off.
    if zone and seconds is None:
        raise ValueError("a zone's name is not an offset")
    return seconds


def snooze_end(text: str) -> datetime | None:
    """The word `now` gives None, which ends a snooze."""
    return None if text.strip().lower() == "now" else future_time(text)


def shown_time(moment: datetime) -> str:
    """The local time, such as `Mon 4 Mar 14:00`, with the year if that is not this one."""
    local = moment.astimezone()
    year = "" if local.year == datetime.now(local.tzinfo).year else f" {local.year}"
    return f"{local:%a} {local.day} {local:%b}{year} {local:%H:%M}"
