"""Team Brain's clients, as they speak: plain HTTP, explicit nulls, and errors matched by text."""

import hashlib

import httpx
import pytest

pytestmark = pytest.mark.parametrize("backend", ["supabase"])

RECENT = "id kind body source_ref content_hash created_at updated_at author_member_id author_name"
MATCH = "capture_id source_ref kind body_preview author_member_id match_type"


@pytest.fixture
def rpc(team, gateway, member, viewer):
    def call(name, who="lead", **parameters):
        sent = {f"p_{key}": value for key, value in parameters.items()}
        response = http.post(f"/rest/v1/rpc/{name}", json={"p_api_key": team.keys[who], **sent})
        if response.status_code == 200:
            return response.json()
        assert (response.status_code, response.json()["code"]) == (400, "P0001")
        return response.json()["message"]

    with httpx.Client(base_url=gateway.url) as http:
        yield call


@pytest.fixture
def remember(rpc):
    def call(body, who="lead", **parameters):
        usual = {"jira_key": "pay-1", "kind": "research", "source_ref": None, "embedding": None}
        return rpc("remember", who, body=body, broadcast_ct=None, **usual | parameters)

    return call


def has(reply, keys):
    return set(keys.split()) <= set(reply)


def test_identity_members_and_initiatives(rpc):
    assert has(rpc("tb_whoami"), "member_id display_name role team_id team_name invite_code")
    assert "invite_code" not in rpc("tb_whoami", "dev")
    assert rpc("list_members", "dev") == "forbidden: admin only"
    rpc("set_member_role", display_name="dev", role="viewer")
    members = rpc("list_members")["members"]
    assert [(m["display_name"], m["role"]) for m in members][:2] == [
        ("lead", "admin"),
        ("dev", "viewer"),
    ]

    rpc("upsert_initiative", jira_key=" pay-1 ", jira_url="https://example.com/1", meta={"a": 1})
    again = rpc("upsert_initiative", jira_key="PAY-1", title="", jira_url=None, meta={"b": 2})
    assert (again["title"], again["jira_url"]) == ("PAY-1", "https://example.com/1")
    assert again["meta"] == {"a": 1, "b": 2}
    assert rpc("list_initiatives")[0]["jira_key"] == "PAY-1"
    assert rpc("upsert_initiative", jira_key="x") == "jira_key required"


def test_remember_and_its_errors(rpc, remember):
    stored = remember(" Refunds settle in two days ", source_ref="refunds")
    assert has(stored, f"{RECENT} initiative_id jira_key has_embedding deduped updated undeleted")
    assert stored["content_hash"] == hashlib.sha256(b"Refunds settle in two days").hexdigest()
    assert remember("Refunds take a week", source_ref="refunds")["archived_revision"] == 1

    held = remember("Refunds are instant", "dev", source_ref="refunds")
    assert (held["result"], held["conflict_reason"]) == (
        "redundant_candidate",
        "source_ref_override",
    )
    assert has(held["matches"][0], f"{MATCH} conflict")

    assert remember("x", kind="banana") == "kind must be research, decision, note, or learning"
    assert remember("x", "dev", force_apply=True) == "forbidden: force_apply requires admin role"
    assert remember("x", embedding=[1, 2]) == "embedding must be 768 dimensions (got 2)"
    assert remember("x", "guest") == "forbidden: viewer role is read-only (cannot write memories)"


def test_search_and_recent(rpc, remember):
    east, north = [1.0] + [0.0] * 767, [0.0, 2.0] + [0.0] * 766
    first = remember("Refunds settle in two days", embedding=east)
    remember("Cards are tokenised", embedding=north)
    assert remember("Money comes back on Thursday", embedding=east)["matches"][0]["distance"] == 0

    by_words = rpc("search_memories", jira_key="PAY-1", query="refunds", embedding=None)
    assert (by_words["mode"], [m["id"] for m in by_words["memories"]]) == ("fts", [first["id"]])
    by_vector = rpc("search_memories", jira_key="PAY-1", query="money", embedding=east)
    assert (by_vector["mode"], by_vector["memories"][0]["id"]) == ("vector", first["id"])
    assert (
        rpc("search_memories", jira_key="NOPE", query="x") == "initiative not found — attach first"
    )
    assert rpc("search_memories", jira_key="PAY-1", query=" ") == "query required"

    recent = rpc("list_recent", jira_key="PAY-1", since=first["updated_at"])
    assert [memory["body"] for memory in recent["captures"]] == ["Cards are tokenised"]
    assert has(recent["memories"][0], RECENT)


def test_delete_history_and_restore(rpc, remember):
    named = {"jira_key": "PAY-1", "source_ref": "refunds"}
    for body in ("Refunds settle in two days", "Money returns within the week"):
        remember(body, "dev", source_ref="refunds")
    deleted = rpc("delete_memory", "dev", **named)
    assert (deleted["deleted"], deleted["archived_revision"], deleted["deleted_by"]) == (
        True,
        2,
        "dev",
    )
    assert rpc("delete_memory", "dev", **named)["deduped"]
    assert rpc("delete_memory", "guest", **named).startswith("forbidden: delete requires member")

    history = rpc("list_memory_history", **named)
    assert (history["current"], [r["revision"] for r in history["revisions"]]) == (None, [1, 2])
    restored = rpc("restore_memory", "dev", revision=1, **named)
    assert (restored["restored"], restored["capture"]["body"]) == (
        True,
        "Refunds settle in two days",
    )
    assert rpc("restore_memory", "dev", revision=1, **named)["deduped"]
    assert rpc("restore_memory", revision=9, **named).startswith("revision 9 not found")
    assert (
        rpc("delete_memory", jira_key="PAY-1", source_ref="x") == "memory not found for source_ref"
    )

    rpc("delete_memory", "dev", **named)
    assert remember("Ask the bank", "dev", source_ref="refunds")["undeleted"]


def test_the_review_queue(rpc, remember):
    live = remember("Refunds settle in two days", source_ref="refunds")
    override = remember("Money is instant", "dev", source_ref="refunds", queue_for_review=True)
    repeat = remember("Refunds settle in two days", "dev", queue_for_review=True)
    newer, older = rpc("list_pending_memories", jira_key=None)["pending"]
    assert has(older, "status conflict_reason body_preview review_note jira_key author_name")
    assert has(older["match_metadata"][0], MATCH)
    assert has(newer["match_metadata"]["matches"][0], f"{MATCH} distance rank similarity")

    approved = rpc("approve_pending_memory", pending_id=override["pending_id"], note=None)
    assert (approved["capture_id"], approved["archived_revision"]) == (live["id"], 1)
    assert (
        rpc("reject_pending_memory", pending_id=repeat["pending_id"], note=" ")["review_note"]
        is None
    )
    for name, message in [
        ("approve_pending_memory", "pending submission is not pending (status=approved)"),
        ("reject_pending_memory", "pending submission not found or not pending"),
    ]:
        assert rpc(name, pending_id=override["pending_id"]) == message
