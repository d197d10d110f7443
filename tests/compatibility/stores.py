"""Stores that both releases can reach, each with a home folder and a project of its own."""

import os
import subprocess
from contextlib import ExitStack, contextmanager

import psycopg
import pytest
from psycopg import sql

from console.embedded.store import CLIENT, EmbeddedStore
from tests.support.cli import Cli
from tests.support.old_release import OldCli
from tests.support.postgrest import running_postgrest, wait_for
from tests.support.site import PUBLISHABLE_KEY


class Store:
    """`old` is 1.0.0's command line, and `today` is this checkout's."""

    def __init__(self, folder, old_runner):
        self.home, self.project = folder / "home", folder / "shop"
        self.old, self.today = OldCli(old_runner, self), Cli(self)
        self.keys = {}
        self.settings = {
            "LESSONDESK_HOME": str(self.home),
            "LESSONDESK_EMBEDDING_MODEL": "none",
            "XDG_CONFIG_DIRS": str(folder / "site"),
        }
        self.as_owner = {}
        """What the owner's commands need in their environment."""
        self.owner_url = None
        subprocess.run(["git", "init", "--quiet", self.project], check=True)

    def environment(self, who="lead"):
        return self.settings | {"LESSONDESK_API_KEY": self.keys.get(who, "")}

    def upgrade(self):
        if self.as_owner:
            assert self.today.json("db", "migrate", env=self.as_owner)["previous_version"] == 1
            # PostgREST learns of the new functions in the background.
            wait_for(lambda: self.today("doctor").code == 0)
        else:
            self.today.ok("whoami")  # An embedded store upgrades itself when it is opened.

    def query(self, statement):
        with psycopg.connect(self.owner_url) as owner:
            return owner.execute(statement).fetchall()

    def functions(self):
        """Installing a function again changes its oid, even if its text is the same."""
        return self.query("""
            select oid, proname, md5(prosrc) from pg_proc
            where pronamespace in ('lessondesk'::regnamespace, 'public'::regnamespace)
            order by 1""")

    def rows(self):
        tables = self.query("select tablename from pg_tables where schemaname = 'lessondesk'")
        everything = sql.SQL("select t::text from lessondesk.{} t order by 1")
        return {name: self.query(everything.format(sql.Identifier(name))) for (name,) in tables}


@contextmanager
def _in_project(store):
    """A fixture that outlives a test is not covered by `home`, so it clears the settings itself."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("LESSONDESK_")]:
            patch.delenv(name)
        patch.chdir(store.project)
        yield


@contextmanager
def hosted_store(site, folder, old_runner, backend):
    """A database in which 1.0.0 installed its schema and made a team."""
    store = Store(folder, old_runner)
    with _in_project(store), site.empty_database() as name, ExitStack() as gateways:
        store.owner_url = site.store.owner_url(database=name)
        store.as_owner = {"LESSONDESK_DATABASE_URL": store.owner_url}
        store.old.ok("db", "migrate", env=store.as_owner)
        made = store.old.json("db", "create-team", "Shop", "--admin", "lead", env=store.as_owner)
        store.keys["lead"] = made["api_key"]
        if backend == "postgres":
            with site.superuser() as server:  # Only the site's own database needs no password.
                server.execute(f"alter role {CLIENT} password '{site.store.password}'")
            store.settings["LESSONDESK_DATABASE_URL"] = site.store.owner_url(CLIENT, name)
        else:
            gateway = gateways.enter_context(running_postgrest(site.authenticator_url(name)))
            store.settings["LESSONDESK_SUPABASE_URL"] = gateway.url
            store.settings["LESSONDESK_SUPABASE_KEY"] = PUBLISHABLE_KEY
        yield store


@contextmanager
def embedded_store(folder, old_runner, made_by):
    """`made_by` is "old" or "today"."""
    store = Store(folder, old_runner)
    embedded = EmbeddedStore(store.home / "store")
    with _in_project(store):
        try:
            getattr(store, made_by).ok("db", "start")
            store.owner_url = embedded.owner_url()
            yield store
        finally:
            embedded.stop()
