"""MCP servers that a whole run shares."""

import pytest
from anyio.from_thread import start_blocking_portal

from tests.support.mcp_client import Desk


@pytest.fixture
def cli(cli, checkout):
    """The command line, run in the checkout."""
    return cli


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
