"""A widget that shows given lines, and repaints only those that changed."""

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from console.tui import styled_text as styled


class LinesWidget(Widget):
    def __init__(self) -> None:
        super().__init__()
        self._in_view: styled.Lines = []

    def paint(self, lines: styled.Lines) -> None:
        before, self._in_view = self._in_view, lines
        for y in range(max(len(before), len(lines))):
            if y >= min(len(before), len(lines)) or not before[y].is_same(lines[y]):
                self.refresh(Region(0, y, self.size.width, 1))

    def render_line(self, y: int) -> Strip:
        text = self._in_view[y] if y < len(self._in_view) else styled.BLANK
        strip = Strip(text.render_segments(self.visual_style))
        return strip.adjust_cell_length(self.size.width, self.visual_style.rich_style).simplify()
