"""Clients and stores of different ages, and an install while clients are at work."""

import asyncio

import psycopg
import pytest

from console import schema
from console.config import Settings
from console.service.connect import open_service
from console.service.models import Draft
from console.setup.owner import connect_as_owner, create_team, in_schema, migrate
from tests.support.cli import Cli
from tests.support.console import driving
from tests.support.refusals import refused


class OwnStore:
    """A database for one test, which may change its schema."""

    def __init__(self, url):
        self.url = url
        self.migrate()
        with connect_as_owner(url) as owner:
            self.key = create_team(owner, "Ours", "lead").api_key

    def migrate(self):
        with connect_as_owner(self.url) as owner:
            migrate(owner)

    def sql(self, statement):
        with connect_as_owner(self.url) as owner, in_schema(owner):
            owner.execute(statement)

    def settings(self):
        return {"database_url": self.url, "api_key": self.key, "embedding_model": "none"}

    def service(self, **options):
        return open_service(Settings(**self.settings()), **options)

    def environment(self, who):
        return {f"LESSONDESK_{name.upper()}": value for name, value in self.settings().items()}


@pytest.fixture
def store(site):
    with site.empty_database() as name:
        yield OwnStore(site.store.owner_url(database=name))


def answer_with(store, function, extra):
    """Has one of the store's JSON helpers add or replace some keys."""
    name, _, parameters = function.partition("(")
    names = ", ".join(parameter.split()[0] for parameter in parameters.split(","))
    store.sql(
        f"""alter function {name} rename to old_{name};
            create function {function} returns jsonb language sql stable
            as $$ select old_{name}({names}) || '{extra}' $$"""
    )


async def test_a_newer_store_is_used_while_it_serves_this_clients_contract(store):
    answer_with(store, "identity_json(me caller)", '{"store_version": 99}')
    async with store.service() as service:
        me = await service.session.identity()
        assert (me.schema_version, me.store_version) == (1, 99)
        assert (await service.writing.remember(Draft(body="Pin images"))).result == "inserted"


async def test_a_store_that_no_longer_serves_this_client_says_to_upgrade(store):
    answer_with(store, "identity_json(me caller)", '{"schema_version": 99, "store_version": 99}')
    async with store.service() as service:
        with refused("schema_newer", "Upgrade Lessondesk"):
            await service.lessons.stats()


async def test_an_older_store_is_left_alone_and_the_client_says_what_to_run(store):
    store.sql(f"delete from migrations where version = {schema.SCHEMA_VERSION}")
    async with store.service() as service:
        with refused("schema_missing", "lessondesk db migrate"):
            await service.writing.remember(Draft(body="Pin images"))
    with psycopg.connect(store.url) as owner:
        assert owner.execute("select count(*) from lessondesk.lessons").fetchone() == (0,)


async def test_values_of_a_newer_store_are_shown_as_they_are(store):
    cli = Cli(store)
    lesson = cli.json("remember", "Uploads time out after 30 seconds")["id"]
    cli.ok("vote", lesson, "up")
    row = cli.json("remember", "Uploads time out after 300 seconds", "--queue")["pending_id"]
    store.sql(
        """alter table votes drop constraint votes_direction_check;
           update votes set direction = 'sideways';
           alter table submissions drop constraint submissions_type_check;
           update submissions set type = 'question', conflict_reason = 'too_vague';
           update events set action = 'teleport'"""
    )
    answer_with(store, "identity_json(me caller)", '{"role": "auditor"}')
    answer_with(store, "member_json(member uuid)", '{"role": "auditor"}')
    answer_with(store, "lesson_json(me caller, l lessons)", '{"state": "frozen", "kind": "recipe"}')
    answer_with(
        store,
        "not_stored(me caller, r ruling, submission uuid)",
        '{"conflict_reason": "too_vague"}',
    )

    shown = cli.ok("show", lesson)
    assert all(value in shown for value in ("frozen", "recipe", "sideways"))
    assert "frozen" in cli.ok("list")
    assert "too_vague" in cli.ok("remember", "Uploads time out after 40 seconds")
    assert cli.json("pending", "show", row)["type"] == "question"
    assert "auditor" in cli.ok("whoami") + cli.ok("member", "list")
    async with store.service() as service, driving(service, size=(160, 48)) as desk:
        await desk.sees("300", "auditor")
        await desk.press("2")
        await desk.sees("frozen", "recipe", "sideways")
        await desk.press("e", "escape", "6")
        await desk.sees("teleport")
        await desk.press("7", "j")
        assert desk.app.message is None


async def test_clients_carry_on_through_an_install_with_a_migration(store, tmp_path, monkeypatch):
    stored, installing = [], True

    async def keep_writing(service, name):
        while installing:
            draft = Draft(body=f"{name} {len(stored)}")
            stored.append((await service.writing.remember(draft, force=True)).id)
            await service.lessons.page(limit=2)

    async with store.service(patience=60) as service:
        await service.session.identity()
        writers = [asyncio.create_task(keep_writing(service, name)) for name in "abc"]
        (later := tmp_path / "0099_later.sql").write_text(
            "alter table lessons add later int; alter table teams add later int;"
        )
        monkeypatch.setattr(schema, "_MIGRATIONS", [*schema._MIGRATIONS, later])
        monkeypatch.setattr(schema, "SCHEMA_VERSION", len(schema._MIGRATIONS))
        for _ in range(2):
            written = len(stored)
            while len(stored) < written + 5 and not any(writer.done() for writer in writers):
                await asyncio.sleep(0.01)
            await asyncio.to_thread(store.migrate)
        installing = False
        await asyncio.gather(*writers)
        assert (await service.lessons.stats()).total == len(stored)
