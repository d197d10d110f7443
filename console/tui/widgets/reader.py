"""A pane of text that is laid out for its width, and knows what has reached the screen."""

from collections.abc import Callable

from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from console.tui import ink

Layout = Callable[[int], ink.Lines]


class Reader(ScrollView, can_focus=False, inherit_bindings=False):
    class Resized(Message):
        """Its text was laid out again."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: ink.Lines = []
        self.painted = False
        """False from when another subject is shown until it has been drawn."""
        self._lay_out: Layout = lambda _: []
        self._titles = ("", "")
        self._width = 0

    def show(self, lay_out: Layout, *, new_subject: bool = False) -> None:
        """The same subject keeps its scroll position, and only its changed lines are repainted."""
        self._lay_out = lay_out
        self._width = self.scrollable_content_region.width - 1
        before, self.lines = self.lines, lay_out(self._width) if self._width > 0 else []
        height = max(len(self.lines), self.size.height)
        self.virtual_size = Size(self._width, height)
        if new_subject:
            self.painted = False
            self.scroll_to(y=0, animate=False)
            self.refresh()
            return
        top = self.scroll_offset.y
        for y in range(top, min(top + self.size.height, max(len(before), len(self.lines)))):
            if y >= min(len(before), len(self.lines)) or not before[y].is_same(self.lines[y]):
                self.refresh_line(y)

    def entitle(self, title: Content, subtitle: Content = ink.BLANK) -> None:
        # Setting a title repaints the whole pane, even to the same words.
        if self._titles != (title.plain, subtitle.plain):
            self._titles = (title.plain, subtitle.plain)
            self.border_title, self.border_subtitle = title or None, subtitle or None

    def scroll_pages(self, pages: float) -> None:
        self.scroll_to(y=self.scroll_y + round(pages * self.size.height), animate=False)

    def on_resize(self) -> None:
        self.show(self._lay_out)
        self.post_message(self.Resized())

    def render_lines(self, crop: Region) -> list[Strip]:
        self.painted = bool(self.lines)
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        text = self.lines[y] if y < len(self.lines) else ink.BLANK
        strip = Strip(text.render_segments(self.visual_style))
        return strip.adjust_cell_length(self.size.width, self.visual_style.rich_style).simplify()
