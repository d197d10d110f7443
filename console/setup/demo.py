"""Fills the demo store from `demo.toml`, through the calls of any client, then backdates it."""

import tomllib
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack
from datetime import datetime, timedelta
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Literal

from psycopg import sql

from console.service.client import Service
from console.service.models import Draft, Feedback, Model
from console.service.scan import scan
from console.service.session import Session
from console.service.transports.postgres import PostgresTransport
from console.setup.owner import Connection, in_schema

_VOTERS = ("backend", "lead", "sre", "frontend", "reviewer")
_TIMES = {
    "lessons": (
        "created_at",
        "updated_at",
        "arrived_at",
        "changed_at",
        "last_occurred_at",
        "last_used_at",
    ),
    "submissions": ("created_at", "reviewed_at"),
    **dict.fromkeys(
        ("revisions", "votes", "occurrences", "links", "ratings", "events", "members", "keys"),
        ("created_at",),
    ),
}


class _Lesson(Draft):
    by: str
    days: int
    was: str | None = None
    votes: str = ""
    seen: list[str] = []
    ratings: list[int] = []
    retired: str | None = None
    removed: str | None = None


class _Submission(Draft):
    by: str
    hours: int
    type: Literal["lesson", "edit", "removal"] = "lesson"
    repeats: int = 1
    reason: str | None = None
    decided: Literal["approve", "reject"] | None = None
    note: str | None = None


class _Sample(Model):
    members: dict[str, str]
    agents: dict[str, str]
    lessons: list[_Lesson]
    links: list[tuple[str, str, str, str]]
    submissions: list[_Submission]


_Step = tuple[int, Callable[[], Awaitable[object]]]
"""How many hours ago it happened, and the call that does it."""


async def seed(service: Service, owner: Connection) -> None:
    """`service` must use the key of the admin `lead`, in an empty team."""
    data = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    sample = _Sample.model_validate(tomllib.loads(data))
    # When each step began, and how far back it belongs. The team itself is older than them all.
    starts, shifts = [_clock(owner) - timedelta(days=1)], [timedelta(days=140)]
    async with AsyncExitStack() as stack:
        team = _Team({"lead": service})
        for name, role in sample.members.items():
            key = (await service.team.add(name, role)).api_key
            team.members[name] = await stack.enter_async_context(_signed_in(service, key))
        for name, agent in sample.agents.items():
            await team.members[name].team.add_agent_key(agent)
        for hours, call in sorted(team.steps(sample), key=lambda step: -step[0]):
            starts.append(_clock(owner))
            shifts.append(timedelta(hours=hours))
            await call()
    await scan(service)
    _backdate(owner, (await service.session.identity()).team_id, starts, shifts)


class _Team:
    def __init__(self, members: dict[str, Service]) -> None:
        self.members = members
        self._ids: dict[str, str] = {}

    def steps(self, sample: _Sample) -> Iterator[_Step]:
        for lesson in sample.lessons:
            yield from ((days * 24, call) for days, call in self._lesson_steps(lesson))
        for source, relation, target, reason in sample.links:
            yield (
                48,
                partial(self.members["reviewer"].curation.link, source, target, relation, reason),
            )
        for submission in sample.submissions:
            yield submission.hours, partial(self._submit, submission)

    def _lesson_steps(self, lesson: _Lesson) -> Iterator[_Step]:
        """Steps in days ago. Votes and occurrences are spread from its writing to yesterday."""

        def spread(count: int) -> list[int]:
            return [max(1, lesson.days * (count - n) // (count + 2)) for n in range(count)]

        def act(name: str, verb: str, *arguments: str) -> Callable[[], Awaitable[object]]:
            call = getattr(self.members[name].curation, verb)
            return lambda: call(self._ids[lesson.body or ""], *arguments)

        yield lesson.days, partial(self._write, lesson)
        if lesson.was:
            yield lesson.days - 1, partial(self._revise, lesson)
        for days, sign, voter in zip(spread(len(lesson.votes)), lesson.votes, cycle(_VOTERS)):
            yield days, act(voter, "vote", "up" if sign == "+" else "down")
        for days, ref in zip(spread(len(lesson.seen)), lesson.seen, strict=True):
            yield days, act("ci-agent", "reinforce", ref)
        for number, accuracy in enumerate(lesson.ratings):
            yield 4 * (len(lesson.ratings) - number), partial(self._rate, lesson, accuracy)
        if lesson.retired:
            yield lesson.days // 2, act("lead", "retire", lesson.retired)
        if lesson.removed:
            yield lesson.days - 1, act("reviewer", "remove", lesson.removed)

    async def _write(self, lesson: _Lesson) -> None:
        """An admin approves any write that the guard holds, which gives the demo its duplicates."""
        draft, writing = _draft(lesson), self.members[lesson.by].writing
        draft.body = lesson.was or lesson.body
        lesson_id = (await writing.remember(draft)).id
        if lesson_id is None:
            queued = (await writing.remember(draft, queue=True)).pending_id or ""
            lesson_id = (
                await self.members["reviewer"].inbox.approve(queued, keep_both=True)
            ).lesson_id
        self._ids[lesson.body or ""] = lesson_id or ""

    async def _revise(self, lesson: _Lesson) -> None:
        await self.members["lead"].writing.edit(
            self._ids[lesson.body or ""], Draft(body=lesson.body)
        )

    async def _rate(self, lesson: _Lesson, accuracy: int) -> None:
        rating = Feedback(id=self._ids[lesson.body or ""], useful=accuracy >= 7, accuracy=accuracy)
        await self.members["ci-agent"].curation.rate([rating])

    async def _submit(self, sent: _Submission) -> None:
        sender, inbox = self.members[sent.by], self.members["reviewer"].inbox
        if sent.type == "removal":
            await sender.curation.remove(sent.title or "", sent.reason)
        elif sent.type == "edit":
            await sender.writing.edit(sent.title or "", Draft(body=sent.body), queue=True)
        else:
            for _ in range(sent.repeats):
                queued = (await sender.writing.remember(_draft(sent), queue=True)).pending_id or ""
            if sent.decided == "approve":
                await inbox.approve(queued, keep_both=True)
            elif sent.decided == "reject":
                await inbox.reject(queued, sent.note)


def _draft(entry: Draft) -> Draft:
    fields = entry.model_dump(include=set(Draft.model_fields), exclude_none=True)
    return Draft.model_validate({"kind": "learning"} | fields)


def _signed_in(service: Service, api_key: str) -> Service:
    session = Session(PostgresTransport(service.address.database_url or ""), api_key)
    return Service(session, service.settings, service.address, service.store)


def _clock(owner: Connection) -> datetime:
    now: datetime = owner.execute("select clock_timestamp()").fetchall()[0][0]
    return now


def _backdate(
    owner: Connection, team_id: str, starts: list[datetime], shifts: list[timedelta]
) -> None:
    shifted = sql.SQL(
        "{0} = {0} - (%(shifts)s::interval[])[width_bucket({0}, %(starts)s::timestamptz[])]"
    )
    with in_schema(owner):
        for table, columns in _TIMES.items():
            ours = (
                "lesson_id in (select id from lessons where {})" if table == "revisions" else "{}"
            )
            statement = sql.SQL("update {} set {} where {}").format(
                sql.Identifier(table),
                sql.SQL(", ").join(shifted.format(sql.Identifier(column)) for column in columns),
                sql.SQL(ours.format("team_id = %(team)s")),
            )
            owner.execute(statement, {"team": team_id, "starts": starts, "shifts": shifts})
