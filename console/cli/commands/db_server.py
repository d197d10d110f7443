"""Commands that run, share and back up the embedded store."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from console.cli.asking import confirm
from console.cli.invocation import settings, usage_error
from console.cli.outcomes import command_line
from console.cli.output import facts, heading, notice, say, verbatim
from console.cli.store import refuse_if_read_only, started_store
from console.config import save_settings, site_config_file
from console.embedded import sharing
from console.embedded.store import EmbeddedStore
from console.errors import LessondeskError
from console.setup.connect import embedded_store

File = Annotated[Path, typer.Argument(metavar="FILE", help="The backup.", readable=False)]


def start(
    share: Annotated[
        bool | None,
        typer.Option("--share/--no-share", help="Let this machine's other users connect, or not."),
    ] = None,
) -> dict[str, Any]:
    """Start the embedded store, making it if needed. Other commands do this automatically.

    With --share other Unix users can connect, each with a key of their own, until --no-share.

    Examples:
        lessondesk db start
        lessondesk db start --share
    """
    _require_embedded()
    if share is not None:
        refuse_if_read_only()
    if share and settings().demo:
        raise usage_error("The demo is not for sharing", "Leave out --demo.")
    store = started_store()
    if share is not None:
        store.share(share)
    say(f"The store is running, {'shared with other users' if store.shared else 'for you alone'}.")
    return _status(store) | (_explain_sharing(store) if share else {})


def stop() -> dict[str, Any]:
    """Stop the embedded store. The next command starts it again.

    Examples:
        lessondesk db stop
        lessondesk --demo db stop
    """
    refuse_if_read_only()
    store = embedded_store(settings())
    stopped = store.stop()
    say("Stopped the store." if stopped else "The embedded store was not running.")
    return _status(store) | {"stopped": stopped}


def status() -> dict[str, Any]:
    """Say whether the embedded store runs, and where it is. This starts nothing.

    Examples:
        lessondesk db status
    """
    found = _status(embedded_store(settings()))
    state = "running" if found["running"] else "stopped" if found["exists"] else "not made"
    facts(
        [
            ("Backend in use", found["backend"]),
            ("Embedded store", state + (", shared" if found["shared"] else "")),
            ("Folder", str(found["folder"]) if found["exists"] else None),
            ("Clients' URL", found["database_url"]),
        ]
    )
    return found


def backup(file: File) -> dict[str, Any]:
    """Write the whole embedded store to a file that only you can read. It stays in use meanwhile.

    Examples:
        lessondesk db backup lessons.dump
    """
    from console.embedded.database import allow_connections, dump

    _require_embedded()
    store = embedded_store(settings())
    if not store.exists:
        raise LessondeskError("not_found", "There is no store to back up yet")
    if file.is_dir():
        raise LessondeskError("bad_file", f"{file} is a folder", "Name a file in it.")
    if file.exists():
        confirm(f"Overwrite {file}?")
    with store.running(notice):  # it is backed up as it is, with no upgrade first
        allow_connections(store)
    dump(store, file)
    size = file.stat().st_size
    say(f"Backed up the store to {file} ({size / 1e6:,.1f} MB).")
    return {"file": file, "bytes": size}


def restore(file: File) -> dict[str, Any]:
    """Replace the embedded store with a backup, after asking. What it held is backed up first.

    A damaged store is replaced too, and its files are set aside.

    Examples:
        lessondesk db restore lessons.dump
    """
    from console.setup.backup import restore as restore_store

    _require_embedded()
    refuse_if_read_only()
    if not file.is_file():
        raise LessondeskError("bad_file", f"There is no file {file}", "Name one from `db backup`.")
    confirm(f"Replace everything in the store with {file}?")
    store = embedded_store(settings())
    restored = restore_store(store if store.exists else started_store(), file, notice)
    say(f"Restored {file}.")
    if restored.damaged:
        say("The damaged store's files were set aside in:")
        verbatim(str(restored.damaged))
    if restored.previous:
        say("To go back:")
        verbatim(command_line(f"db restore {shlex.quote(str(restored.previous))}"))
    return {"file": file, "previous": restored.previous, "damaged": restored.damaged}


def _require_embedded() -> None:
    """With another backend set, these commands must not make or use an embedded store."""
    if (backend := settings().store_backend) != "embedded":
        raise LessondeskError(
            "bad_setting",
            f"This command is for the embedded store, and the backend is {backend}",
            "Use that server's own tools, or pass --backend embedded.",
        )


def _status(store: EmbeddedStore) -> dict[str, Any]:
    return {
        "backend": settings().store_backend,
        "exists": store.exists,
        "running": store.exists and store.is_running(),
        "shared": store.exists and store.shared,
        "folder": store.folder,
        "database_url": store.client_url if store.data.exists() else None,
    }


def _explain_sharing(store: EmbeddedStore) -> dict[str, Any]:
    # The site's config is read by the owner too, who must still be the one to start the server.
    own_config = save_settings({"backend": "embedded"})
    site, unit = sharing.site_config(store), sharing.systemd_unit()
    say(f'Set backend = "embedded" in {own_config}, so that you stay its owner.')
    heading(f"1. As root, put this in {site_config_file()}:")
    verbatim(site)
    heading(f"2. To start it after a reboot, put this in {sharing.UNIT_FILE}:")
    verbatim(unit)
    say()
    say(f"Then run `systemctl enable {sharing.UNIT_FILE.name}`.")
    heading("3. Give each user a join code:")
    verbatim("lessondesk member add NAME")
    return {"site_config": site + "\n", "systemd_unit": unit + "\n"}
