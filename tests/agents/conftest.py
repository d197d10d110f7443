"""A checkout to work in, the command line, and MCP servers that a whole run shares."""

import pytest
from anyio.from_thread import start_blocking_portal

from tests.agents.mcp_client import Desk
from tests.cli.conftest import Cli


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """The repository `shop`, which is also the working folder."""
    folder = tmp_path / "shop"
    (folder / ".git").mkdir(parents=True)
    (folder / ".quibbler").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    return folder


@pytest.fixture
def rules_file(checkout):
    return checkout / ".quibbler" / "rules.md"


@pytest.fixture
def cli(team, checkout):
    return Cli(team)


@pytest.fixture(scope="session")
def shared_desk(site, tmp_path_factory):
    with (
        start_blocking_portal() as portal,
        Desk(site, portal, tmp_path_factory.mktemp("shop")) as desk,
    ):
        yield desk


@pytest.fixture
def desk(shared_desk):
    """One team with two servers: `desk.admin` has the lead's key, and `desk.agent` a member's."""
    yield shared_desk
    shared_desk.clear()
