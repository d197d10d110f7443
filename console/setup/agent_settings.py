"""Adding Lessondesk to an agent's JSON settings, and keeping everything else that is there."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from console.errors import LessondeskError
from console.files.decoding import unify_newlines
from console.files.edited import EditedFile, ending_like

HOOK_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop")

_SERVER = "lessondesk"
_HOOK_SECONDS = 10


@dataclass(frozen=True)
class Launch:
    """How the agent starts Lessondesk. None of it is secret."""

    program: str
    options: Mapping[str, str]
    environment: Mapping[str, str]

    def arguments(self, command: str, old: Sequence[Any]) -> list[Any]:
        """Options that the user added to the `old` arguments, such as --tools, stay."""
        kept = list(old[old.index(command) + 1 :]) if command in old else []
        for name in self.options:
            if name in kept:
                del kept[kept.index(name) : kept.index(name) + 2]
        return [command, *chain(*self.options.items()), *kept]

    def hook_command(self, old: Sequence[str]) -> str:
        settings = [f"{name}={shlex.quote(value)}" for name, value in self.environment.items()]
        return " ".join([*settings, shlex.join([self.program, *self.arguments("hook", old)])])


class AgentSettings:
    """Changes are made in memory, so that a fault in one file stops all before any is written."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = EditedFile.read(path)
        self._as_read = self._parsed()
        self._settings = deepcopy(self._as_read)

    def add_server(self, launch: Launch) -> None:
        server = self._part(self._part(self._settings, "mcpServers", dict), _SERVER, dict)
        server["command"] = launch.program
        server["args"] = launch.arguments("mcp", self._part(server, "args", list))
        if launch.environment:
            self._part(server, "env", dict).update(launch.environment)

    def add_hooks(self, launch: Launch) -> None:
        for event in HOOK_EVENTS:
            groups = self._part(self._part(self._settings, "hooks", dict), event, list)
            own = [hook for group in groups for hook in _hooks_of(group) if _hook_words(hook)]
            # One that the user built into a longer command line is theirs to keep.
            for hook in (hook for hook in own if not re.search(r"[;&|<>$]", hook["command"])):
                hook["command"] = launch.hook_command(_hook_words(hook))
            if not own:
                hook = {"type": "command", "command": launch.hook_command([])}
                groups.append({"hooks": [hook | {"timeout": _HOOK_SECONDS}]})

    def save(self) -> bool:
        """False when nothing had to change, and the file was not touched."""
        if self._settings == self._as_read:
            return False
        indent = re.search(r'^([ \t]+)"', unify_newlines(self._file.text), re.MULTILINE)
        text = json.dumps(self._settings, indent=indent[1] if indent else 2, ensure_ascii=False)
        escaped = text.encode(errors="backslashreplace").decode()
        return self._file.write(ending_like(self._file.text, escaped + "\n"))

    def _parsed(self) -> dict[str, Any]:
        try:
            text = unify_newlines(self._file.text).rstrip() or "{}"
            settings = json.loads(text, object_pairs_hook=self._object)
        except json.JSONDecodeError as error:
            raise self._refusal(f"is not JSON: see line {error.lineno} ({error.msg})") from None
        except RecursionError:
            raise self._refusal("is nested too deeply") from None
        if not isinstance(settings, dict):
            raise self._refusal("does not hold a JSON object")
        return settings

    def _object(self, members: list[tuple[str, Any]]) -> dict[str, Any]:
        """Writing the file again would drop one of two members of the same name."""
        found: dict[str, Any] = {}
        for name, value in members:
            if name in found:
                raise self._refusal(f"has “{name}” twice in one object")
            found[name] = value
        return found

    def _part(self, parent: dict[str, Any], name: str, kind: type) -> Any:
        if parent.get(name) is None:
            parent[name] = kind()
        if not isinstance(parent[name], kind):
            raise self._refusal(f"has a “{name}” that is no {'list' if kind is list else 'object'}")
        return parent[name]

    def _refusal(self, fault: str) -> LessondeskError:
        return LessondeskError("bad_file", f"{self.path} {fault}", "Mend it; nothing was changed.")


def _hooks_of(group: Any) -> list[Any]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return hooks if isinstance(hooks, list) else []


def _hook_words(hook: Any) -> list[str]:
    """The words of a hook's command if it runs `lessondesk hook`, and otherwise none."""
    try:
        words = shlex.split(hook["command"]) if isinstance(hook["command"], str) else []
    except (KeyError, TypeError, ValueError):
        return []
    pairs = ((Path(program).name, command) for program, command in pairwise(words))
    return words if (_SERVER, "hook") in pairs else []
