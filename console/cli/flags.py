"""The flags that every command takes, before its name or after it."""

from typing import Annotated, Any, Literal

import typer
from typer.main import get_command

from console.cli.invocation import current

_PANEL = "For every command"


def shared_flags(*, with_settings_shown: bool) -> list[Any]:
    """The flags as Typer parameters. Their values go to the invocation, not to the command."""

    def switch(*names: str, help: str) -> Any:
        return typer.Option(
            *names,
            help=help,
            callback=_save_in_invocation,
            expose_value=False,
            rich_help_panel=_PANEL,
        )

    def setting(metavar: str, help: str) -> Any:
        option = switch(help=help)
        option.metavar, option.hidden = metavar, not with_settings_shown
        return option

    def flags(
        json: Annotated[bool, switch("--json", help="Print one JSON object.")] = False,
        yes: Annotated[bool, switch("--yes", "-y", help="Do not ask.")] = False,
        demo: Annotated[
            bool, switch("--demo", help="Use a separate store of sample data.")
        ] = False,
        read_only: Annotated[bool, switch("--read-only", help="Refuse every change.")] = False,
        backend: Annotated[
            Literal["embedded", "supabase", "postgres"] | None,
            setting("NAME", "embedded, supabase or postgres."),
        ] = None,
        project: Annotated[str | None, setting("NAME", "The project whose rules apply.")] = None,
        lessons_file: Annotated[str | None, setting("FILE", "A lessons.json to mirror.")] = None,
        embedding_model: Annotated[str | None, setting("MODEL", "A model, or none.")] = None,
        theme: Annotated[str | None, setting("NAME", "The console's colours.")] = None,
        supabase_url: Annotated[str | None, setting("URL", "A Supabase project.")] = None,
        database_url: Annotated[str | None, setting("URL", "A Postgres database.")] = None,
    ) -> None: ...

    app = typer.Typer(add_completion=False)
    app.command()(flags)
    return get_command(app).params


def _save_in_invocation(parameter: typer.CallbackParam, value: Any) -> None:
    if not value:
        return
    if parameter.name in ("json", "yes"):
        setattr(current(), parameter.name, True)
    else:
        current().flags[str(parameter.name)] = value
