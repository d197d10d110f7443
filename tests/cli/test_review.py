"""The inbox and the clusters."""

import pytest

OLD, NEW = "Upload timeout is 30 seconds", "Upload timeout is 300 seconds"


@pytest.fixture
def queued(cli):
    """The ids of a lesson, and of a submission that contradicts it."""
    return cli.json("remember", OLD)["id"], cli.json("remember", NEW, "--queue")["pending_id"]


@pytest.mark.parametrize(("who", "backend"), [("lead", "postgres"), ("dev", "supabase")])
def test_a_write_is_held_then_queued_approved_and_recalled(cli, member, who):
    remember, ref = ("remember", "DEMO-1", "research"), ("--source-ref", "DEMO-1#auth")
    old = "Clients send a bearer token from /auth/token."
    new = "Clients sign in by OAuth2 device flow."
    stored = cli.json(*remember, *ref, old)
    assert stored["result"] == "inserted"

    held = cli.json(*remember, old, who=who)
    assert (held["result"], held["matches"][0]["id"]) == ("redundant_candidate", stored["id"])
    assert cli.json(*remember, *ref, "--queue", new, who=who)["result"] == "pending_submitted"
    [waiting] = cli.json("pending", "list", "DEMO-1")["pending"]
    assert (waiting["body"], waiting["repeats"]) == (new, 1)

    cli.ok("pending", "approve", waiting["id"][:8], "--note", "Checked")
    assert [found["body"] for found in cli.json("recall", "DEMO-1", "auth")["lessons"]] == [new]
    assert old in [revision["body"] for revision in cli.json("show", stored["id"])["revisions"]]


def test_a_submission_is_shown_whole_with_its_diff(cli, queued):
    lesson, submission = queued
    said = cli.ok("pending", "show", submission)
    assert all(
        part in said
        for part in (NEW, "[-30-]", "{+300+}", "replaces revision 1 of", f"({lesson[:8]})")
    )


def test_a_submission_names_the_labels_that_it_would_change(cli):
    cli.ok("remember", OLD, "--tag", "api", "--category", "limits")
    edit = cli.json("edit", OLD, "--tag", "web", "--category", "", "--queue")["pending_id"]
    said = cli.ok("pending", "show", edit)
    assert "Tags: api → web" in said
    assert "Category: limits → none" in said
    rival = cli.json("remember", NEW, "--tag", "web", "--queue")["pending_id"]
    said = cli.ok("pending", "show", rival)
    assert "Tags: api → api, web" in said
    assert "Category" not in said


def test_a_stale_approval_shows_the_fresh_diff_and_overwrites_nothing(cli, queued):
    lesson, submission = queued
    cli.ok("edit", lesson, "--body", "Upload timeout is 45 seconds")
    refused = cli("pending", "approve", submission)
    assert refused.code == 1
    assert "[-45-]" in refused.out
    assert "--revision 2" in refused.err
    assert cli.error("pending", "approve", submission)["current_body"].endswith("45 seconds")
    cli.ok("pending", "approve", submission, "--revision", 2)
    assert cli.json("show", lesson)["body"] == NEW


def test_an_approval_can_choose_its_match_and_edit_the_text(cli, queued):
    lesson, submission = queued
    other = cli.json("remember", "Gateways give up early")["id"]
    choices = ("--replace", other, "--revision", 1, "--body", "-")
    cli.ok("pending", "approve", submission, *choices, stdin="Gateways wait 300 seconds")
    assert cli.json("show", other)["body"] == "Gateways wait 300 seconds"
    assert cli.json("show", lesson)["body"] == OLD


def test_each_decision_can_be_undone_and_another_made(cli, queued):
    lesson, submission = queued
    cli.ok("pending", "approve", submission, "--keep-both")
    assert cli.json("stats")["total"] == 2
    cli.ok("undo")
    cli.ok("pending", "duplicate", submission)
    assert cli.json("show", lesson)["recurrence_count"] == 2
    assert cli.json("undo")["events"][0]["action"] == "duplicate"
    cli.ok("pending", "reject", submission, "--note", "Still 30")
    assert "Still 30" in cli.ok("pending", "list", "--status", "rejected")
    assert "Still 30" in cli.ok("remember", NEW)


def test_a_member_asks_to_remove_anothers_lesson(cli, member):
    cli.ok("remember", OLD)
    assert "Asked an admin" in cli.ok("remove", OLD, "--yes", who="dev")
    [request] = cli.json("pending", "list")["pending"]
    assert cli.error("pending", "approve", request["id"], who="dev")["code"] == "forbidden"


async def test_clusters_are_found_merged_or_kept_apart(cli, team):
    twins = [await team.write("Lint before pushing", topic=topic) for topic in ("A", "B")]
    rivals = [await team.write(text) for text in (OLD, NEW)]
    assert "lessondesk scan" in cli("duplicates").err

    [cluster] = cli.json("scan")["clusters"]
    assert {lesson["id"] for lesson in cluster["lessons"]} == set(twins)
    assert "lessondesk merge" in cli.ok("duplicates")
    assert "30" in cli.json("duplicates", "--conflicts")["clusters"][0]["cause"]["summary"]
    assert "{+" in cli.ok("duplicates", "--conflicts")

    merged = cli.json("merge", *twins)
    assert (merged["keeper"]["id"], merged["clusters"]) == (twins[0], [])
    cli.ok("keep-apart", *rivals)
    assert cli.json("duplicates", "--conflicts")["clusters"] == []
