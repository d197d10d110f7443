"""A team of release 1.0 keeps the model that it has been using."""

import pytest

from console import schema
from console.setup.owner import connect_as_owner, in_schema
from tests.support.models import MODEL, REVISION

[MIGRATION] = [path for path in schema._MIGRATIONS if path.stem.endswith("team_model")]


@pytest.mark.parametrize(
    ("scans", "vectors", "expected"),
    [
        (["", MODEL], [MODEL, "other", "other"], (MODEL, REVISION)),
        ([""], ["a", "b", "b", "unnamed", "unnamed", "unnamed"], ("b", None)),
        ([], ["unnamed"], (None, None)),
    ],
)
def test_the_model_is_that_of_the_scans_or_else_of_most_vectors(site, scans, vectors, expected):
    with (
        connect_as_owner(site.store.owner_url()) as owner,
        owner.transaction(force_rollback=True),
        in_schema(owner),
    ):
        owner.execute("alter table teams drop embedding_model, drop embedding_revision")
        [(team,)] = owner.execute("insert into teams (name) values ('Old') returning id")
        for model in scans:
            owner.execute(
                "insert into placements values (gen_random_uuid(), %s, gen_random_uuid(), %s)",
                [team, model],
            )
        for model in vectors:
            owner.execute(
                "insert into vectors values (gen_random_uuid(), %s, 'GENERAL', %s, 1, '[1]')",
                [team, model],
            )
        owner.execute(MIGRATION.read_text())
        chosen = owner.execute(
            "select embedding_model, embedding_revision from teams where id = %s", [team]
        )
        assert chosen.fetchone() == expected
