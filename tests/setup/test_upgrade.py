"""The embedded store upgrades itself, in a folder that other releases use too."""

import json
import subprocess
from pathlib import Path

import pytest

from console.embedded import database
from console.embedded.store import DATABASE, DIGEST_OF_1_0, Installed
from console.schema import SCHEMA_VERSION
from console.service.keys import key_hash
from console.setup.owner import connect_as_owner, stored_version
from tests.support.hooks import hook_input
from tests.support.killing import run_killed

RELEASED = Path(__file__).parents[1] / "released" / "store-1.dump"


def sql(store, statement):
    with connect_as_owner(store.owner_url()) as connection:
        connection.execute(statement)


def version(store):
    with connect_as_owner(store.owner_url()) as connection:
        return stored_version(connection)


def load_version_1(store):
    database.drop_database(store, DATABASE)
    database.create_database(store)
    database.load(store, RELEASED, DATABASE)
    sql(
        store,
        f"""insert into lessondesk.keys (team_id, member_id, hash)
            select team_id, id, '{key_hash(store.admin_key())}' from lessondesk.members
            where name = 'lead'""",
    )


def backups(store):
    return list(store.folder.glob("before-upgrade-*.dump"))


@pytest.fixture
def old_store(store):
    load_version_1(store)
    (store.folder / "schema.json").unlink()
    return store


def test_a_new_store_has_the_state_file_that_release_1_0_expects(store):
    state = json.loads((store.folder / "state.json").read_text())
    assert (set(state), state["schema"]) == ({"id", "password", "schema", "shared"}, DIGEST_OF_1_0)


def test_hooks_doctor_and_read_only_mode_leave_the_upgrade_to_a_command(old_store, owner, tmp_path):
    answer = json.loads(owner.ok("hook", stdin=hook_input("SessionStart", tmp_path)))
    assert "lessondesk db migrate" in answer["systemMessage"]
    assert "lessondesk db migrate" in owner.error("doctor")["hint"]
    assert "without read-only" in owner.error("list", "--read-only")["hint"]
    owner.ok("db", "backup", tmp_path / "as-it-is.dump")
    assert (version(old_store), backups(old_store)) == (1, [])

    upgraded = owner("list")
    [backup] = backups(old_store)
    assert (upgraded.code, version(old_store)) == (0, SCHEMA_VERSION)
    assert str(backup) in upgraded.err
    read = [old_store.server().program("pg_restore"), "-f-", "-a", "-t", "migrations", backup]
    migrations = subprocess.check_output(read, text=True)
    assert "0001_" in migrations
    assert "0002_" not in migrations


def test_an_upgrade_that_is_killed_again_and_again_ends_with_one_backup(old_store, owner):
    for step in ("pg_dump", "set local lessondesk.version", "to state.json"):
        run_killed("command", step, "list")
    upgraded = owner("list")
    [backup] = backups(old_store)
    assert str(backup) in upgraded.err
    assert "Node" in upgraded.out


@pytest.mark.parametrize("command", ["whoami", "db start"])
def test_an_older_schema_that_release_1_0_restored_is_upgraded_again(store, owner, command):
    load_version_1(store)
    owner.ok(*command.split())
    assert (version(store), len(backups(store))) == (SCHEMA_VERSION, 1)


def test_a_database_that_release_1_0_left_closed_is_opened(store, owner):
    with database.as_superuser(store, "postgres") as server:
        server.execute("alter database lessondesk connection limit 0")
    assert owner.json("whoami")["role"] == "admin"


@pytest.mark.parametrize("on_record", [True, False])
def test_a_later_schema_is_used_as_it_is(store, owner, on_record):
    later = SCHEMA_VERSION + 1
    sql(store, f"insert into lessondesk.migrations values ({later}, 'later')")
    store.record(Installed(later, "theirs") if on_record else Installed(1))
    try:
        assert owner.json("whoami")["role"] == "admin"
        assert (store.installed().version, backups(store)) == (later, [])
    finally:
        sql(store, f"delete from lessondesk.migrations where version = {later}")
        store.mark_ready()
