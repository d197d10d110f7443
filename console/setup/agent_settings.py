"""Adding Lessondesk to an agent's JSON settings, and keeping everything else that is there."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import chain, takewhile
from pathlib import Path
from typing import Any

from console.errors import LessondeskError
from console.files.decoding import unify_newlines
from console.files.edited import EditedFile, ending_like

HOOK_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop")

_SERVER = "lessondesk"
_HOOK_SECONDS = 10
_ASSIGNMENT = re.compile(r"\w+=")


@dataclass(frozen=True)
class Launch:
    """How the agent starts Lessondesk. None of it is secret."""

    program: str
    options: Mapping[str, str]
    environment: Mapping[str, str]

    def words(self, command: str, old: Sequence[Any]) -> list[Any]:
        """A command line that keeps what the `old` one has: its launcher, settings and options.

        The file is shared, so whatever is dropped here is lost to teammates too.
        """
        if command not in old:
            old = [self.program, command]
        kept = list(old)
        for name in self.options:
            kept = [word for word in kept if not str(word).startswith(f"{name}=")]
            if name in kept:
                del kept[kept.index(name) : kept.index(name) + 2]
        at = kept.index(command) if command in kept else len(kept)
        start = [self._program_for(word) for word in kept[:at]]
        return [*start, command, *chain(*self.options.items()), *kept[at + 1 :]]

    def hook_command(self, old: Sequence[str]) -> str:
        assignments = list(takewhile(_ASSIGNMENT.match, old))
        environment = dict(word.split("=", 1) for word in assignments) | dict(self.environment)
        settings = [f"{name}={shlex.quote(value)}" for name, value in environment.items()]
        return " ".join([*settings, shlex.join(self.words("hook", old[len(assignments) :]))])

    def _program_for(self, word: Any) -> Any:
        """Only a path of one machine is replaced: a bare name or a launcher works for everyone."""
        path = Path(str(word))
        return self.program if path.is_absolute() and path.name == _SERVER else word


class AgentSettings:
    """Changes are made in memory, so that a fault in one file stops all before any is written."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._file = EditedFile.read(path)
        self._as_read = self._parsed()
        self._settings = deepcopy(self._as_read)

    def add_server(self, launch: Launch) -> None:
        server = self._part(self._part(self._settings, "mcpServers", dict), _SERVER, dict)
        old = [server.get("command") or launch.program, *self._part(server, "args", list)]
        server["command"], *server["args"] = launch.words("mcp", old)
        if launch.environment:
            self._part(server, "env", dict).update(launch.environment)

    def add_hooks(self, launch: Launch) -> None:
        for event in HOOK_EVENTS:
            groups = self._part(self._part(self._settings, "hooks", dict), event, list)
            own = [hook for group in groups for hook in _hooks_of(group) if _hook_words(hook)]
            # A command that needs the shell would not survive being split and joined again.
            for hook in (hook for hook in own if not re.search(r"[;&|<>$~`#]", hook["command"])):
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
        return LessondeskError("bad_file", f"{self.path} {fault}", "Fix it; nothing was changed.")


def _hooks_of(group: Any) -> list[Any]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return hooks if isinstance(hooks, list) else []


def _hook_words(hook: Any) -> list[str]:
    """The words of a hook's command if it runs `lessondesk hook`, and otherwise none."""
    try:
        words = shlex.split(hook["command"]) if isinstance(hook["command"], str) else []
    except (KeyError, TypeError, ValueError):
        return []
    before = words[: words.index("hook")] if "hook" in words else []
    return words if _SERVER in (Path(word).name for word in before) else []
