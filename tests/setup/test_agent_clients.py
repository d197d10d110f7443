import json

import pytest

from console.config import load_settings
from console.setup.agent_keys import as_agent, key_file
from console.setup.connect import open_service
from tests.support.hooks import context_of, trust

pytestmark = pytest.mark.usefixtures("checkout")

OWN_HOOK = {"matcher": "*", "hooks": [{"type": "command", "command": "quibbler hook notify"}]}


def project_files(checkout):
    return {path: path.read_bytes() for path in checkout.rglob("*") if path.is_file()}


def test_setup_keeps_what_is_there_and_can_be_repeated(cli, checkout):
    (checkout / ".claude").mkdir()
    settings, servers = checkout / ".claude/settings.json", checkout / ".mcp.json"
    settings.write_text(json.dumps({"model": "é", "hooks": {"Stop": [OWN_HOOK]}}, indent=4))
    own = {"other": {"command": "x"}, "lessondesk": {"args": ["mcp", "--tools", "motir"]}}
    servers.write_text(json.dumps({"mcpServers": own}))

    assert cli.json("setup")["key_created"]
    written = json.loads(settings.read_text())
    assert (written["model"], written["hooks"]["Stop"][0]) == ("é", OWN_HOOK)
    [hook] = written["hooks"]["SessionStart"][0]["hooks"]
    assert hook["command"].endswith("lessondesk hook --agent claude-code")
    served = json.loads(servers.read_text())["mcpServers"]
    assert served["other"] == own["other"]
    assert served["lessondesk"]["args"] == ["mcp", "--agent", "claude-code", "--tools", "motir"]

    files, key = project_files(checkout), key_file("claude-code").read_text()
    assert cli.json("setup")["changed"] == []
    assert (project_files(checkout), key_file("claude-code").read_text()) == (files, key)
    assert not any(b"ld_" in text or b"ldjoin" in text for text in files.values())


@pytest.mark.parametrize("backend", ["postgres", "supabase"])
async def test_an_admins_agent_is_a_member_and_finds_the_store_by_its_key_file(cli):
    cli.ok("setup", "cursor")
    assert key_file("cursor").stat().st_mode & 0o077 == 0
    async with open_service(as_agent(load_settings(), "cursor")) as agent:
        me = await agent.session.identity()
    assert (me.display_name, me.role, me.agent.partition("@")[0]) == ("lead", "member", "cursor")


@pytest.mark.parametrize("loss", ["deleted", "emptied", "revoked"])
async def test_an_agent_without_its_key_never_gets_the_admins(cli, team, checkout, loss):
    await trust(team, await team.write("Pin Node in CI"))
    cli.ok("setup")
    start = ("SessionStart", checkout, "--agent", "claude-code")
    assert "Pin Node" in context_of(cli, *start)
    if loss == "revoked":
        [agent] = [key.agent for key in await team.admin.team.keys() if key.agent]
        await team.admin.team.revoke_agent_key(agent)
    else:
        key_file("claude-code").unlink() if loss == "deleted" else key_file(
            "claude-code"
        ).write_text("")
    assert "Pin Node" not in context_of(cli, *start)
    assert cli.json("setup")["key_created"]
    assert "Pin Node" in context_of(cli, *start)


def test_broken_settings_stop_setup_before_anything_is_written(cli, checkout):
    (checkout / ".claude").mkdir()
    (checkout / ".claude/settings.json").write_text('{\n  // ours\n  "model": "x"\n}')
    files = project_files(checkout)
    assert "line 2" in cli.error("setup")["message"]
    assert (project_files(checkout), key_file("claude-code").exists()) == (files, False)


def test_the_project_that_was_named_stays_with_the_agent(cli, checkout):
    cli.ok("setup", "--project", "web shop")
    assert cli.json("setup")["changed"] == []
    assert "--project 'web shop'" in (checkout / ".claude/settings.json").read_text()


@pytest.mark.parametrize("start", ["lessondesk", "uv run lessondesk --read-only"])
def test_setup_takes_nothing_from_a_teammates_entry(cli, checkout, home, start):
    (checkout / ".claude").mkdir()
    settings, servers = checkout / ".claude/settings.json", checkout / ".mcp.json"
    hook = {"type": "command", "command": f"LESSONDESK_TOOLS=core {start} hook", "timeout": 60}
    settings.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}))
    program, *arguments = start.split()
    server = {"command": program, "args": [*arguments, "mcp", "--project=web"], "env": {"A": "b"}}
    servers.write_text(json.dumps({"mcpServers": {"lessondesk": server}}))

    cli.ok("setup", env={"PATH": ""})
    command = f"LESSONDESK_TOOLS=core LESSONDESK_HOME={home} {start} hook --agent claude-code"
    stop = json.loads(settings.read_text())["hooks"]["Stop"]
    assert stop == [{"hooks": [hook | {"command": command}]}]
    assert json.loads(servers.read_text())["mcpServers"]["lessondesk"] == {
        "command": program,
        "args": [*arguments, "mcp", "--agent", "claude-code", "--project=web"],
        "env": {"A": "b", "LESSONDESK_HOME": str(home)},
    }


def test_setup_writes_only_what_release_1_0_knows(cli, checkout):
    cli.ok("setup", "--project", "web")
    options = ["--agent", "claude-code", "--project", "web"]
    server = json.loads((checkout / ".mcp.json").read_text())["mcpServers"]["lessondesk"]
    assert (server["args"], list(server["env"])) == (["mcp", *options], ["LESSONDESK_HOME"])
    for [group] in json.loads((checkout / ".claude/settings.json").read_text())["hooks"].values():
        assert group["hooks"][0]["command"].endswith(f"lessondesk hook {' '.join(options)}")
