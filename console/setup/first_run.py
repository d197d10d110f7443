"""Brings an embedded store's database up to date, and on the first run gives it a team."""

import asyncio
import getpass
import os
from concurrent.futures import ThreadPoolExecutor

from console.config import Settings
from console.embedded.database import create_database, drop_database
from console.embedded.store import DATABASE, EmbeddedStore, Say
from console.service.client import Service
from console.service.keys import Address, new_key
from console.service.session import Session
from console.service.transports.postgres import PostgresTransport
from console.setup.owner import Connection, connect_as_owner, create_team, has_team, migrate


def prepare(store: EmbeddedStore, settings: Settings, say: Say) -> None:
    if settings.demo:  # sample data is not worth migrating, nor keeping when it is half made
        drop_database(store, DATABASE)
    create_database(store)
    with connect_as_owner(store.owner_url()) as owner:
        migrate(owner)
        if has_team(owner):
            return
        # The key is kept first: a team whose key was lost would lock its admin out.
        store.keep_admin_key(api_key := new_key())
        if not settings.demo:
            create_team(owner, "My team", login_name(), api_key)
            return
        say("Adding sample data…")
        create_team(owner, "Platform team (sample data)", "lead", api_key)
        with ThreadPoolExecutor(1) as thread:  # the caller's may be running an event loop
            thread.submit(asyncio.run, _seed(store, settings, owner)).result()


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return f"user-{os.geteuid()}"


async def _seed(store: EmbeddedStore, settings: Settings, owner: Connection) -> None:
    from console.setup.demo import seed

    by_words = settings.model_copy(update={"embedding_model": "none"})
    session = Session(PostgresTransport(store.client_url), store.admin_key())
    address = Address(backend="postgres", database_url=store.client_url)
    async with Service(session, by_words, address, "demo") as service:
        await seed(service, owner)
