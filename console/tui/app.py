"""Wires the screens to the service, and keeps the pulse that tells them when to look again."""

import asyncio
import os
import signal
import time
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from textual.app import App
from textual.content import Content

from console.errors import LessondeskError
from console.service.client import Service
from console.service.models import Pulse
from console.tui import styled_text as styled
from console.tui.actions import Actions, as_error
from console.tui.keys import check_keymap
from console.tui.themes import STYLES, load_themes

if TYPE_CHECKING:
    from console.tui.screens.base import DeskScreen

SCREENS = ("inbox", "lessons", "duplicates", "stats", "rules", "log", "team")
PULSE_SECONDS = 1.0
# A complaint outlasts the keys of someone who is working fast.
_COMPLAINT_SECONDS = 4.0


def screen_class(name: str) -> "type[DeskScreen]":
    """Imported when first opened, to keep the start quick."""
    module = import_module(f"console.tui.screens.{name}")
    found: type[DeskScreen] = getattr(module, f"{name.title()}Screen")
    return found


def _make_screen(name: str) -> "DeskScreen":
    return screen_class(name)()


class Lessondesk(App[None], inherit_bindings=False):
    TITLE = "Lessondesk"
    CSS_PATH = [STYLES / "base.tcss", STYLES / "dialogs.tcss"]
    MODES = {name: partial(_make_screen, name) for name in SCREENS}
    DEFAULT_MODE = "inbox"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (40, "-tall")]
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(self, service: Service) -> None:
        settings = service.settings
        themes = load_themes(settings.theme)
        if settings.keymap:
            check_keymap(settings.keymap, [screen_class(name).KEYS for name in SCREENS])
        # Without ansi_color, Textual takes NO_COLOR to mean shades of grey.
        super().__init__(ansi_color="NO_COLOR" in os.environ)
        self.animation_level = "none"
        self.themes = list(themes)
        for theme in themes.values():
            self.register_theme(theme)
        self.theme = settings.theme
        self.service = service
        self.actions = Actions(self)
        self.pulse: Pulse | None = None
        self.trouble: LessondeskError | None = None
        """Why the last pulse failed."""
        self.crash: LessondeskError | None = None
        self.message: Content | None = None
        self.drafts: dict[str, dict[str, str]] = {}
        """What was typed into each form and not yet saved."""
        self._message_stays_until = 0.0
        self._wake = asyncio.Event()
        service.on_notice = partial(self.say, tone=styled.WARN)

    @property
    def desk(self) -> "DeskScreen":
        """The screen in use, under any dialog."""
        from console.tui.screens.base import DeskScreen

        screen = self.screen_stack[0]
        assert isinstance(screen, DeskScreen)
        return screen

    @property
    def settled(self) -> bool:
        """Whether everything asked for is on screen, for scripts that drive the console."""
        working = any(worker.group != "pulse" and not worker.is_finished for worker in self.workers)
        answered = self.pulse is not None or self.trouble is not None
        return answered and not (working or self.actions.under_way) and self.desk.ready

    def on_mount(self) -> None:
        self.set_keymap(self.service.settings.keymap)
        self.run_worker(self._keep_pulse(), group="pulse")

    def say(self, text: str, tone: str = styled.GOOD, *, undoable: bool = False) -> None:
        if tone == styled.GOOD and time.monotonic() < self._message_stays_until:
            return
        sign = {styled.GOOD: "✓", styled.BAD: "✗"}.get(tone, "•")
        said = styled.join(styled.prose(f"{sign} ", f"bold {tone}"), styled.line(text))
        if undoable and self.screen_stack:
            offer = styled.join("  ", self.desk.hint("app.undo", "undoes it"))
            said = said.truncate(self.size.width - offer.cell_length - 2, ellipsis=True) + offer
        self.message = said.stylize(tone) if tone == styled.BAD else said
        if self.screen_stack:
            self.desk.draw_bars()

    def complain(self, error: Exception) -> None:
        self.say(styled.sentence(str(as_error(error))), styled.BAD)
        self._message_stays_until = time.monotonic() + _COMPLAINT_SECONDS

    def clear_message(self, *, now: bool = False) -> None:
        if now or time.monotonic() >= self._message_stays_until:
            self.message, self._message_stays_until = None, 0.0

    def changed(self) -> None:
        """This console has changed the store."""
        self._wake.set()
        if self.screen_stack:
            self.desk.reload(own=True)

    async def action_quit(self) -> None:
        if self.actions.under_way:
            self.say("Finishing what is under way, then quitting", styled.WARN)
        self.run_worker(self._leave(), group="quit")

    async def _leave(self) -> None:
        await self.actions.finish()
        self.exit()

    async def _keep_pulse(self) -> None:
        while True:
            self._wake.clear()
            await self._take_pulse()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wake.wait(), PULSE_SECONDS)

    async def _take_pulse(self) -> None:
        before = (self.pulse, self.trouble and self.trouble.code)
        try:
            self.pulse = await self.service.session.pulse()
        except Exception as error:
            self.trouble = as_error(error)
        else:
            if self.trouble and self._message_stays_until:  # the complaint is out of date
                self.clear_message(now=True)
            self.trouble = None
        if before != (self.pulse, self.trouble and self.trouble.code) and self.screen_stack:
            self.desk.pulse_changed()

    def _fatal_error(self) -> None:
        """Textual would print every frame's locals here, and one of them may be a key."""
        self.crash = LessondeskError(
            "internal",
            f"The console stopped on an error of its own ({type(self._exception).__name__})",
            "What was saved is safe. Start it again.",
        )
        self.panic()


def run_console(service: Service) -> None:
    app = Lessondesk(service)
    asyncio.run(_run(app))
    if app.crash:
        raise app.crash
    if failures := app.actions.failures:
        raise LessondeskError(
            failures[0].code,
            f"{len(failures)} of your last changes failed: {failures[0].message}",
            failures[0].hint,
        )


async def _run(app: Lessondesk) -> None:
    loop = asyncio.get_running_loop()
    for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, app.call_later, app.action_quit)
    async with app.service:
        await app.run_async()
        await app.actions.finish()
