from datetime import UTC, datetime, timedelta


def test_a_row_is_snoozed_asked_about_answered_and_withdrawn(cli, member):
    row = cli.json("remember", "Uploads time out", "--queue", who="dev")["pending_id"]
    assert "3d" in cli.error("pending", "snooze", row, "--until", "soon")["hint"]
    until = cli.json("pending", "snooze", row[:8], "--until", "3d")["snoozed_until"]
    assert datetime.fromisoformat(until) > datetime.now(UTC) + timedelta(days=2)
    assert "snoozed until" in cli.ok("pending", "list")

    cli.ok("pending", "ask", row, "After how long?")
    assert "asked: After how long?" in cli.ok("pending", "list", who="dev")
    cli.ok("pending", "answer", row, "A minute", "--body", "Uploads time out slowly", who="dev")
    shown = cli.ok("pending", "show", row)
    assert all(part in shown for part in ("lead asked", "A minute", "First sent", "slowly+}"))

    assert cli.error("pending", "withdraw", row)["code"] == "forbidden"
    assert cli.json("pending", "withdraw", row, who="dev")["status"] == "withdrawn"
