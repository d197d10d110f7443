"""One embedded store for the tests of upgrades and restores, since making one takes seconds."""

import pytest

from console.config import Settings
from console.embedded.database import as_superuser, dump
from console.embedded.store import EmbeddedStore
from console.setup.first_run import make_ready
from tests.support.cli import Cli


@pytest.fixture(scope="session")
def shared_store(tmp_path_factory):
    """Beside its folder is empty.dump, a backup from when it was new."""
    store = EmbeddedStore(tmp_path_factory.mktemp("own") / "store")
    try:
        make_ready(store, Settings.model_construct(), lambda _: None)
        with as_superuser(store, "postgres") as server:
            server.execute("alter system set fsync = off")
            server.execute("select pg_reload_conf()")
        dump(store, store.folder.with_name("empty.dump"))
        yield store
    finally:
        store.stop()


@pytest.fixture
def store(shared_store, home, monkeypatch):
    monkeypatch.setenv("LESSONDESK_HOME", str(shared_store.folder.parent))
    monkeypatch.setenv("LESSONDESK_EMBEDDING_MODEL", "none")
    for backup in shared_store.folder.glob("*.dump"):
        backup.unlink()
    return shared_store


@pytest.fixture
def owner(store):
    """The command line of the user whose store it is."""
    return Cli()
