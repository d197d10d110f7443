"""The imports that only the database's owner can make."""

import asyncio
from typing import Annotated

import typer

from console.cli.asking import secret
from console.cli.commands.transfer import DateOrder, Encoding, InputFile, report_import
from console.cli.invocation import settings, usage_error
from console.cli.output import heading, notice, say
from console.cli.store import as_owner
from console.service.embedder import ModelLoader, model_mismatch
from console.service.models.transfers import Imported, TeamBrainCopy
from console.setup import global_lessons
from console.setup.team_brain_copy import copy_team_brain
from console.setup.team_brain_source import open_team_brain
from console.text import counted
from console.transfer.fields import RowMaker
from console.transfer.reading import open_rows


def import_team_brain(
    url: Annotated[
        str | None,
        typer.Argument(
            metavar="[URL]",
            envvar="TEAM_BRAIN_DATABASE_URL",
            help="The project's Postgres URL. Left out, it is read from a prompt or stdin.",
        ),
    ] = None,
) -> TeamBrainCopy:
    """Copy a Team Brain project's teams into this store, and leave the project untouched.

    Initiatives, memories, revisions, open submissions, members and key hashes are copied, so
    existing keys keep working. Run it again to copy what has been written since.

    Examples:
        lessondesk db import-team-brain
        lessondesk db import-team-brain < team-brain-url.txt
    """
    url = (url if url and url != "-" else secret("Team Brain's database URL: ")).strip()
    if not url:
        raise usage_error("No URL was given", "Type it, pipe it, or set TEAM_BRAIN_DATABASE_URL.")
    with open_team_brain(url) as source, as_owner() as owner:
        copy = copy_team_brain(owner, source)
    say(f"Copied {counted(len(copy.teams), 'team')}.")
    for team in copy.teams:
        heading(team.name)
        report_import(team)
    if copy.missing:
        heading("Not found in the project")
        for name in copy.missing:
            say(name, indent=2)
    if copy.teams:
        say()
        say("To work in a copied team, run `lessondesk login` with your Team Brain key.")
    return copy


def load_global(
    file: InputFile, encoding: Encoding = None, date_order: DateOrder = None
) -> Imported:
    """Load lessons that every team can find and reinforce, and none can change.

    It reads any file that `import` reads.

    Examples:
        lessondesk db load-global handbook.jsonl
    """
    setting = settings().embedding_model
    with open_rows(file, RowMaker(date_order=date_order), encoding) as reading, as_owner() as owner:
        loaded = global_lessons.load_global(owner, reading.rows)
        model, revision = global_lessons.common_model(owner)
        if mismatch := model_mismatch(setting, model):
            notice(f"{mismatch} Then load the file again.")
        elif embedder := asyncio.run(ModelLoader(setting, notice).load(revision)):
            global_lessons.embed_global(owner, embedder)
    report_import(loaded)
    return loaded
