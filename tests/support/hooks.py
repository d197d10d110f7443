"""Input as Claude Code sends it to a hook."""

import json


def hook_input(event, cwd, **more):
    usual = {"session_id": "abc", "transcript_path": "/dev/null", "permission_mode": "default"}
    return json.dumps(usual | {"hook_event_name": event, "cwd": str(cwd)} | more)


def context_of(cli, event, cwd, *options, prompt="", **how):
    answer = json.loads(
        cli.ok("hook", *options, stdin=hook_input(event, cwd, prompt=prompt), **how)
    )
    assert answer["hookSpecificOutput"]["hookEventName"] == event
    return answer["hookSpecificOutput"]["additionalContext"]


async def trust(team, lesson):
    for _ in range(6):
        await team.admin.curation.vote(lesson, "up")
