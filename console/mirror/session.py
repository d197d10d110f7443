"""The session that every face gets when `lessons_file` is set, so that none has to know of it."""

import asyncio
import time
import uuid
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from console.errors import LessondeskError, UnavailableError
from console.mirror import offline
from console.mirror.entries import EVERYTHING, VOTES, WORDING, is_from_a_file
from console.mirror.lessons_file import editing
from console.mirror.local_file import LocalFile
from console.mirror.outbox import Waiting
from console.service.models import Changed, Lesson, Outcome, Role, Undone
from console.service.session import Reply, Session, Written
from console.service.transports.base import Transport

Answer = TypeVar("Answer")

# A write brings only its own fields to the file. Other differences wait for `sync`, which reports
# them. The keys are RPCs, and for an undo the action that it reversed.
_FIELDS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("vote_lesson", "vote"), VOTES),
    **dict.fromkeys(("edit_lesson", "edit", "remember"), (*WORDING, "recurrence_count")),
    **dict.fromkeys(("reinforce_lesson", "reinforce"), ("recurrence_count",)),
    **dict.fromkeys(("rate_lessons", "rate"), ("state",)),
}
_AWAY_SECONDS = 2
_IMPORTS = ("import_lessons", "import_records")
_NAMING = ("lesson", "keeper", "others", "source", "target", "lessons")


class MirroredSession(Session):
    def __init__(
        self, transport: Transport, api_key: str, path: Path, *, read_only: bool, patience: float
    ) -> None:
        super().__init__(transport, api_key, read_only=read_only, patience=patience)
        self.file = LocalFile(
            Session(transport, api_key, read_only=read_only, patience=patience), path, api_key
        )
        # A screen names a lesson by the store's id, also after the store has gone away.
        self._entry_ids: dict[str, str] = {}
        self._away_until = 0.0

    async def require(self, needs: Role) -> None:
        # The call that follows finds the store away too, and may get by with the file.
        with suppress(UnavailableError):
            await super().require(needs)

    async def read(
        self, rpc: str, reply: type[Reply], /, *, needs: Role = "viewer", **parameters: Any
    ) -> Reply:
        read = super().read
        try:
            answer = await self._importing(
                lambda: read(rpc, reply, needs=needs, **parameters), parameters
            )
        except UnavailableError:
            if rpc == "lesson_stats":
                return cast(Reply, offline.stats((await self.file.read()).rows))
            if rpc == "get_lesson":
                name = self._in_file(parameters["lesson"])
                if rows := (await self.file.read()).named(name):
                    return cast(Reply, offline.story(offline.only(rows, name)))
            raise
        self._note_ids(answer)
        return answer

    async def write(
        self,
        rpc: str,
        reply: type[Written],
        /,
        *,
        needs: Role,
        request_id: str | None = None,
        **parameters: Any,
    ) -> Written:
        write = super().write
        if rpc in _IMPORTS:
            if not parameters.get("dry_run"):
                await self._catch_up()
            return await write(rpc, reply, needs=needs, request_id=request_id, **parameters)
        request_id = request_id or str(uuid.uuid4())
        try:
            await super().require(needs)
            await self._catch_up()
            outcome = await self._importing(
                lambda: write(rpc, reply, needs=needs, request_id=request_id, **parameters),
                parameters,
            )
        except UnavailableError:
            # The store may have got it after all. The outbox keeps its id, so it counts once.
            if changed := await asyncio.to_thread(self._write_offline, rpc, request_id, parameters):
                return cast(Written, changed)
            raise
        await self._follow(rpc, outcome)
        return outcome

    async def _ask(
        self, rpc: str, reply: type[Reply], parameters: dict[str, Any], patience: float
    ) -> Reply:
        """A command makes several calls, and only the first should wait for an absent store."""
        is_away = time.monotonic() < self._away_until
        try:
            return await super()._ask(rpc, reply, parameters, 0 if is_away else patience)
        except UnavailableError:
            if patience and not is_away:
                self._away_until = time.monotonic() + _AWAY_SECONDS
            raise

    async def _importing(
        self, call: Callable[[], Awaitable[Answer]], parameters: Mapping[str, Any]
    ) -> Answer:
        """Make the call, and once more if it named lessons that only the file had."""
        try:
            return await call()
        except LessondeskError as error:
            if error.code != "not_found" or self.read_only:
                raise
            document = await self.file.read()
            named = [row for name in _names(parameters) for row in document.named(name)]
            imported = await self.file.bring_in(await self.file.unknown(named))
            if imported.skipped:
                message = f"{error.message}: {imported.skipped[0].reason}"
                raise LessondeskError(error.code, message) from None
            if not imported.added:
                raise
        return await call()

    async def _catch_up(self) -> None:
        """What was done offline goes first, or this write's result would hide it in the file."""
        for refused in (await self.file.replay()).skipped:
            self.on_notice(
                f"The store refused what waited in the {refused.place}: {refused.reason}"
            )

    async def _follow(self, rpc: str, outcome: Outcome) -> None:
        ids = outcome.changed_lesson_ids
        if isinstance(outcome, Lesson) and outcome.state != "live":
            # Also when the store had nothing left to do: the file may have missed it then.
            ids = [outcome.id, *(id for id in ids if id != outcome.id)]
        if not ids:
            return
        action = outcome.undone.action if isinstance(outcome, Undone) else rpc
        try:
            if rpc == "purge_lesson":
                await self.file.forget(ids[0])
            if await self.file.follow(ids, _FIELDS.get(action, EVERYTHING)):
                outcome.updated_in = ["file", "store"]
        except LessondeskError as error:
            cause = error.message.rstrip(".")
            self.on_notice(
                f"The store has the change, but the local file does not: {cause}. "
                "Run `lessondesk sync` when that is mended."
            )

    def _write_offline(
        self, rpc: str, request_id: str, parameters: Mapping[str, Any]
    ) -> Changed | None:
        direction = str(parameters.get("direction")).strip().lower()
        action = {"vote_lesson": direction, "remove_lesson": "remove"}.get(rpc)
        if action not in ("up", "down", "remove") or direction == "remove":
            return None
        name, reason = self._in_file(parameters["lesson"]), parameters.get("reason")
        with editing(self.file.path) as document:
            if not (rows := document.named(name)):
                return None
            row = offline.only(rows, name)
            self.file.outbox.add(
                Waiting(
                    request_id=request_id,
                    key_mark=self.file.key_mark,
                    action=action,
                    lesson=row,
                    reason=reason,
                )
            )
            if action == "remove":
                return offline.remove(document, row, reason)
            return offline.vote(document, row, action)

    def _in_file(self, name: str) -> str:
        return self._entry_ids.get(name, name)

    def _note_ids(self, answer: object) -> None:
        for lesson in getattr(answer, "lessons", [answer]):
            if isinstance(lesson, Lesson) and lesson.source_id and is_from_a_file(lesson):
                self._entry_ids[lesson.id] = lesson.source_id


def _names(parameters: Mapping[str, Any]) -> list[str]:
    given = (parameters.get(name) for name in _NAMING)
    listed = (value if isinstance(value, list) else [value] for value in given)
    return [name for names in listed for name in names if isinstance(name, str)]
