def test_a_rejection_is_found_then_undone_and_redone(cli):
    sent = cli.json("remember", "Commit the lockfile", "--queue")["pending_id"]
    cli.ok("pending", "reject", sent)
    rejection, _ = cli.json("log", "--search", "lockfile", "--since", "2h")["events"]
    assert cli.json("log", "--search", "lockfile", "--before", "2h")["events"] == []
    assert "cannot be read as a time" in cli.error("log", "--since", "soonish")["message"]

    cli.ok("undo", str(rejection["id"]))
    assert f"Redid event {rejection['id']}: lead rejected “Commit the lockfile”" in cli.ok("redo")
    assert cli.json("pending", "list")["pending"] == []
    assert "is not undone" in cli.error("redo", str(rejection["id"]))["message"]
