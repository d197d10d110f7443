"""Two real consoles clear one queue together: `python -m benchmarks.two_admins`."""

import argparse
import asyncio
import os
import random
import re
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from string import ascii_lowercase

from benchmarks.figures import Figures
from benchmarks.terminal import Terminal
from console.service.models import Draft
from tests.support.site import Site, Team

ROWS = 60
STATUSES = {"a": "approved", "r": "rejected"}

Terminals = dict[str, Terminal]
Press = tuple[str, str, str]
"""Who pressed, on which row, and which key."""


def watch(terminals: Terminals, until: Callable[[], object]) -> float:
    """Read every terminal, since a console stalls once its own is full. Returns the seconds."""
    started = time.monotonic()
    while not until():
        if time.monotonic() - started > 60:
            screens = (line for terminal in terminals.values() for line in terminal.lines)
            raise SystemExit("The screens never showed what was waited for:\n" + "\n".join(screens))
        for terminal in terminals.values():
            terminal.show(terminal.read(quiet=0.005, most=0.05))
    return time.monotonic() - started


def pause(terminals: Terminals, until: float) -> None:
    watch(terminals, lambda: time.monotonic() >= until)


def row_under_cursor(terminal: Terminal) -> str | None:
    found = re.search(r"▌.*?(Row\d+)", "\n".join(terminal.lines))
    return found[1] if found else None


def clear_queue(terminals: Terminals, chance: random.Random, jitter: float) -> list[Press]:
    """Each admin presses a key about once a second, without looking who else has the row."""
    presses: list[Press] = []
    due = dict.fromkeys(terminals, time.monotonic())
    while len({row for _, row, _ in presses}) < ROWS and len(presses) < 2 * ROWS:
        pause(terminals, min(due.values()))
        now = time.monotonic()
        rows = {name: row_under_cursor(terminals[name]) for name in terminals if due[name] <= now}
        for name, row in rows.items():
            due[name] = now + 1 + chance.uniform(-jitter, jitter)
            if row:
                presses.append((name, row, key := chance.choice(list(STATUSES))))
                terminals[name].send(key)
        if not any(map(row_under_cursor, terminals.values())):
            break
    pause(terminals, time.monotonic() + 4)
    return presses


async def tally(team: Team, presses: list[Press]) -> Figures:
    rows = (await team.admin.inbox.page(status="all", limit=ROWS)).rows
    stored = {(row.reviewed_by, row.title, row.status) for row in rows}
    kept = {row for name, row, key in presses if (name, row, STATUSES[key]) in stored}
    deciders = {row.title: row.reviewed_by for row in rows}
    collisions = sum(deciders[row] not in (name, None) for name, row, _ in presses)
    return {
        **{f"Rows decided by {name}": n for name, n in Counter(deciders.values()).items() if name},
        "Collisions": collisions,
        "Keys that had to be pressed again": len(presses) - len(kept) - collisions,
        "Lost decisions": ROWS - len(kept),
    }


async def measure(site: Site, home: Path, chance: random.Random, jitter: float) -> Figures:
    team = Team(site, {"backend": "postgres", "database_url": site.store.client_url})
    await team.join("ana", "admin")
    sender = await team.join("dev")
    for number in range(ROWS):
        body = " ".join("".join(chance.choices(ascii_lowercase, k=7)) for _ in range(12))
        await sender.writing.remember(Draft(title=f"Row{number}", body=body), queue=True)

    outside = {name: value for name, value in os.environ.items() if "LESSONDESK" not in name}
    command = [sys.executable, "-m", "console"]
    with ExitStack() as stack:
        terminals = {
            name: stack.enter_context(
                Terminal(command, outside | team.environment(name) | {"LESSONDESK_HOME": str(home)})
            )
            for name in ("lead", "ana")
        }
        lead, ana = terminals.values()
        watch(terminals, lambda: all("Inbox" in each.lines[0] for each in (lead, ana)))
        named = watch(terminals, lambda: "ana" in lead.lines[0] and "lead" in ana.lines[0])
        pause(terminals, time.monotonic() + 1)
        presses = clear_queue(terminals, chance, jitter)
        idle = sum(len(data) for each in (lead, ana) for _, data in each.read(quiet=6, most=6))
        ana.kill()
        dropped = watch({"lead": lead}, lambda: "ana" not in lead.lines[0])
    figures = await tally(team, presses)
    await team.close()
    return figures | {
        "Both names shown, after the later console drew itself (s)": named,
        "Name dropped after SIGKILL (s)": dropped,
        "Bytes printed while idle for 12 s": idle,
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.two_admins", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--jitter", type=float, default=0.3, help="seconds; with 0 both press at the same instant"
    )
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder, "store"))
        try:
            site.start(durable=True)
            chance = random.Random(given.seed)
            figures = asyncio.run(measure(site, Path(folder, "home"), chance, given.jitter))
        finally:
            site.store.stop()
    print("| What | Result |\n|---|--:|")
    for name, value in figures.items():
        print(f"| {name} | {round(value, 1)} |")
    print(f"\n{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f} at the end")


if __name__ == "__main__":
    main()
