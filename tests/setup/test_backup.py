"""`db backup` and `db restore`: under writes, killed half-way, and over a damaged store."""

import asyncio
import itertools
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import psycopg
import pytest

from console.config import load_settings
from console.embedded.database import as_superuser, dump
from console.embedded.store import DATABASE, unused_path
from console.errors import UnavailableError
from console.service.models import Draft
from console.setup.backup import restore
from console.setup.connect import open_service
from tests.support.killing import run_killed
from tests.support.refusals import refused

OTHER_TEAMS = Path(__file__).parents[1] / "released" / "store-1.dump"


@pytest.fixture
def empty(store):
    return store.folder.with_name("empty.dump")


def text_of(store, backup):
    return subprocess.check_output(
        [store.server().program("pg_restore"), "-af-", backup], text=True
    )


def databases(store):
    with as_superuser(store, "postgres") as server:
        return server.execute("select datname from pg_database where oid > 5").fetchall()


def damage(store, relation):
    with as_superuser(store, DATABASE) as database:
        [(path,)] = database.execute("select pg_relation_filepath(%s)", [relation])
    store.stop()
    with (store.data / path).open("r+b") as file:
        file.seek(8000)
        file.write(b"x" * 64)
    return path


async def test_every_acknowledged_write_is_in_the_store_or_in_the_backup_before(store, empty):
    acknowledged, numbers = [], itertools.count()

    async def keep_writing(service):
        writes_after = 2
        while writes_after := writes_after - restoring.done():
            body = f"Lesson number {next(numbers):05}"
            with suppress(UnavailableError):
                await service.writing.remember(Draft(body=body), force=True)
                acknowledged.append(body)
            await asyncio.sleep(0.02)

    async with open_service(load_settings()) as service:
        restoring = asyncio.create_task(asyncio.to_thread(restore, store, empty))
        await asyncio.gather(*(keep_writing(service) for _ in range(3)))
    dump(store, after := store.folder / "after.dump")
    before, now = text_of(store, restoring.result().previous), text_of(store, after)
    assert [body for body in acknowledged if body not in before + now] == []
    assert acknowledged[0] in before
    assert acknowledged[-1] in now


@pytest.mark.parametrize(
    ("victim", "step", "is_replaced"),
    [
        ("command", 'incoming" rename', False),
        ("postgres", 'incoming" rename', False),
        ("command", "to state.json", True),
    ],
)
def test_a_killed_restore_leaves_the_old_store_or_the_new(store, owner, victim, step, is_replaced):
    owner.ok("remember", "Written before the restore", "--force")
    with ExitStack() as idle:
        for _ in range(10):
            idle.callback(psycopg.connect(store.client_url).close)
        run_killed(victim, step, "db", "restore", OTHER_TEAMS, "--yes")
    assert owner.json("whoami")["role"] == "admin"
    assert ("Written before" in owner.ok("list")) != is_replaced
    assert databases(store) == [(DATABASE,)]


def test_a_damaged_table_fails_doctor_and_is_set_aside_by_a_restore(store, owner, empty):
    owner.ok("remember", "Pin base images", "--force")
    url, path = store.client_url, damage(store, "lessondesk.lessons")
    error = owner.error("doctor")
    assert "damaged" in error["message"]
    assert "db restore" in error["hint"]

    restored = owner.json("db", "restore", empty, "--yes")
    assert restored["previous"] is None
    assert b"x" * 64 in (Path(restored["damaged"]) / path).read_bytes()
    assert (owner.json("stats")["total"], store.client_url) == (0, url)
    assert "FAIL" not in owner.ok("doctor")


def test_a_backup_that_cannot_be_written_stops_a_restore_and_is_no_damage(
    store, owner, empty, monkeypatch
):
    owner.ok("remember", "Written before the disk filled", "--force")
    monkeypatch.setattr(type(store), "new_backup_file", lambda *_: empty / "not a folder")
    said = []
    with refused("bad_file"):
        restore(store, empty, said.append)
    assert "damaged" not in str(said).replace(str(empty.parent), "")
    assert "before the disk filled" in owner.ok("list")


def test_a_restore_over_a_server_that_will_not_start_survives_a_kill(store, owner):
    store.stop()
    (store.data / "global" / "pg_control").write_bytes(b"x" * 8192)
    assert "db restore" in owner.error("list")["hint"]
    run_killed("command", r"restored to postgres$", "db", "restore", OTHER_TEAMS, "--yes")
    assert not store.data.exists()
    assert owner.json("db", "status")["exists"] is True
    assert "Node" in owner.ok("list")


def test_backups_made_within_a_second_get_names_of_their_own(tmp_path):
    for _ in range(3):
        unused_path(tmp_path / "before-restore", ".dump").touch()
    assert len(list(tmp_path.iterdir())) == 3


def test_two_backups_at_once_both_write_through_a_symlink(store, tmp_path):
    link, target = tmp_path / "link.dump", tmp_path / "target.dump"
    link.symlink_to(target)
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(dump, [store, store], [link, link]))
    assert (link.is_symlink(), sorted(tmp_path.iterdir())) == (True, [link, target])
    assert "COPY lessondesk.lessons" in text_of(store, target)
