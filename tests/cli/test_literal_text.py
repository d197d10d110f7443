"""What people wrote stays text: no markup is read, and no control sequence gets out."""

import random
import re
import unicodedata

import pytest

BRACKETS = "Use list[str]; logs are in [/var/log/app]"
PIECES = [
    *("\x1b[2J", "\x1b[8m", "\x1b]0;title\x07", "\x1b]8;;x\x1b\\", "\x1bP", "\x9b2J", "\x9d"),
    *("\r", "\b", "\x7f", "\x0c", "\x85", "\u202e", "\u2066", "\u200b", "\U000e0041", "\n", "\t"),
    *("[/]", "[bold]", "[link=x]", ":smile:", "%s", "{0}", "缓存", "é"),
]
# Bold, faint, underline, reverse, a colour or a reset: all that the commands draw with.
OWN_STYLE = re.compile(r"\x1b\[(?:(?:[01247]|3\d);?)+m")


def awkward(chance):
    return "a" + "".join(chance.sample(PIECES, 8)) + "z"


@pytest.mark.parametrize("terminal", [False, True])
def test_brackets_are_shown_exactly(cli, terminal):
    commands = (
        ["remember"],
        ["show"],
        ["recall"],
        ["vote", "--"],
        ["remove"],
        [],
        ["restore", "x"],
    )
    for command in commands:
        result = cli(*command, BRACKETS, *["up"] * ("vote" in command), terminal=terminal)
        assert BRACKETS in OWN_STYLE.sub("", result.out + result.err), command
    assert BRACKETS in cli.ok("list", terminal=terminal)


@pytest.mark.parametrize("seed", range(6))
def test_no_control_sequence_reaches_stdout_or_stderr(cli, seed):
    chance = random.Random(seed)
    body, word, note = (awkward(chance) for _ in range(3))
    terminal, flags = seed % 3 == 0, ["--json"] * (seed % 3 == 1)

    def run(*arguments, code=0):
        result = cli(*flags, *arguments, terminal=terminal)
        assert result.code == code, result
        shown = result.out + result.err
        shown = OWN_STYLE.sub("", shown) if terminal else shown
        assert {c for c in shown if unicodedata.category(c) in ("Cc", "Cf")} <= {"\n", "\t"}
        assert not flags or isinstance(result.data, dict)

    labels = ("--title", word, "--topic", word, "--category", word, "--tag", word)
    run("remember", body, *labels, "--context", note, "--occurrence", note)
    [lesson] = cli.json("list")["lessons"]
    assert lesson["context"].replace("\r\n", "\n") == note.replace("\r\n", "\n")
    run("remember", f"Never {body}", *labels)
    run("edit", lesson["id"], "--body", f"{body} {note}", "--queue")
    submission = cli.json("pending", "list")["pending"][0]["id"]
    run("pending", "show", submission)
    run("pending", "reject", submission, "--note", note)
    run("member", "add", word)
    run("team", "set", "--name", note)
    for reading in (["list"], ["stats"], ["log"], ["whoami"], ["member", "list"], ["doctor"]):
        run(*reading)
    run("pending", "list", "--status", "all")
    run("recall", body)
    run("retire", lesson["id"], "--reason", note)
    run("show", lesson["id"])
    run("remove", lesson["id"], code=1)
    run("show", note, code=1)
    run(word, code=2)
    run("list", f"--{word}", code=2)
    run("list", "--sort", word, code=2)
