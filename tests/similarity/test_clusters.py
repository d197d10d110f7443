import numpy as np

from console.similarity.clusters import Clusterer, Entry
from console.similarity.word_vectors import WordEmbedder


def leaders(texts, *, entries=None, vectors=None, block=100):
    """The placements of texts that are numbered from 0."""
    entries = entries or [Entry(str(n), "", text) for n, text in enumerate(texts)]
    clusterer = Clusterer(by_words=vectors is None)
    vectors = WordEmbedder().embed(texts) if vectors is None else vectors
    known = {str(n): text for n, text in enumerate(texts)}
    placements = []
    for start in range(0, len(texts), block):
        part = slice(start, start + block)
        placements += clusterer.place(clusterer.survey(entries[part], vectors[part]), known)
    return placements


def leader_ids(texts, **options):
    return [int(placement.leader_id) for placement in leaders(texts, **options)]


def test_a_lesson_close_only_to_a_member_starts_its_own_cluster():
    angles = np.radians([0, 20, 40])
    vectors = np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)
    texts = ["Lint the code", "Lint all the code", "Always lint the code"]
    assert leader_ids(texts, vectors=vectors) == [0, 0, 2]
    assert leader_ids(texts, vectors=vectors, block=1) == [0, 0, 2]


def test_a_contradiction_is_a_pair_and_no_member():
    first, second = leaders(["Retry failed refunds", "Never retry failed refunds"])
    assert (second.leader_id, list(second.conflicts)) == ("1", ["0"])
    assert not first.conflicts


def test_many_copies_make_one_cluster_and_one_conflict():
    placements = leaders(["Retry refunds"] * 30 + ["Never retry refunds"] * 30, block=7)
    assert {placement.leader_id for placement in placements} == {"0", "30"}
    assert sum(len(placement.conflicts) for placement in placements) == 1


def test_a_shared_title_clusters_with_less_certainty_than_a_repeat():
    texts = ["Rotate the keys", "Purge the queue nightly", "Rotate all the keys"]
    entries = [Entry("0", "", "chores"), Entry("1", "", "chores"), Entry("2", "", "keys")]
    _, namesake, repeat = leaders(texts, entries=entries)
    assert namesake.leader_id == repeat.leader_id == "0"
    assert namesake.certainty < repeat.certainty


def test_other_scopes_and_lessons_kept_apart_are_not_joined():
    entries = [
        Entry("0", "", "t"),
        Entry("1", "shop", "t"),
        Entry("2", "", "t", frozenset("0")),
        Entry("3", "shop", "t"),
    ]
    for block in (1, 100):
        assert leader_ids(["Lint first"] * 4, entries=entries, block=block) == [0, 1, 2, 1]


def test_a_repeat_is_found_among_thousands_of_leaders():
    texts = [f"part_{n} needs piece_{n}" for n in range(4200)]
    found = leader_ids([*texts, texts[5], texts[4150]], block=500)
    assert found == [*range(4200), 5, 4150]
