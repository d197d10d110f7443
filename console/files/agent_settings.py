"""Adding Lessondesk to an agent's JSON settings, and keeping everything else that is there."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from console.errors import LessondeskError
from console.files.decoding import unify_newlines
from console.files.edited import EditedFile, ending_like

HOOK_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop")

_SERVER = "lessondesk"
_HOOK_SECONDS = 10
_OWN_HOOK = re.compile(r"(?:\S+=(?:'[^']*'|\S*) )*(?:'[^']*|\S*)\blessondesk'? hook\b[^;&|]*")


@dataclass(frozen=True)
class Launch:
    """How the agent starts Lessondesk. None of it is secret."""

    program: str
    options: Sequence[str]
    environment: Mapping[str, str]


class AgentSettings:
    """Changes are made in memory, so that a fault in one file stops all before any is written."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = EditedFile.read(path)
        self._as_read = self._parsed()
        self._settings = deepcopy(self._as_read)

    def add_server(self, launch: Launch) -> None:
        server = self._part(self._part(self._settings, "mcpServers", dict), _SERVER, dict)
        arguments = self._part(server, "args", list)
        # Options that the user added, such as --tools, stay.
        if arguments[: len(launch.options) + 1] != ["mcp", *launch.options]:
            arguments[:] = ["mcp", *launch.options, *_further_options(arguments)]
        server["command"] = launch.program
        if launch.environment:
            self._part(server, "env", dict).update(launch.environment)

    def add_hooks(self, launch: Launch) -> None:
        settings = [f"{name}={shlex.quote(value)}" for name, value in launch.environment.items()]
        command = " ".join([*settings, shlex.join([launch.program, "hook", *launch.options])])
        for event in HOOK_EVENTS:
            groups = self._part(self._part(self._settings, "hooks", dict), event, list)
            own = [hook for group in groups for hook in _hooks_of(group) if _is_own(hook)]
            for hook in own:
                hook["command"] = command
            if not own:
                hook = {"type": "command", "command": command, "timeout": _HOOK_SECONDS}
                groups.append({"hooks": [hook]})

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


def _further_options(arguments: list[Any]) -> list[Any]:
    rest = arguments[arguments.index("mcp") + 1 :] if "mcp" in arguments else []
    if "--agent" in rest:
        del rest[rest.index("--agent") : rest.index("--agent") + 2]
    return rest


def _hooks_of(group: Any) -> list[Any]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return hooks if isinstance(hooks, list) else []


def _is_own(hook: Any) -> bool:
    return isinstance(hook, dict) and bool(_OWN_HOOK.fullmatch(str(hook.get("command"))))
