"""The inbox: read a proposal beside what it would replace, and decide with one key."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from textual.content import Content

from console.errors import LessondeskError
from console.service.models import Draft, Event, Lesson, Submission, SubmissionPage
from console.text import counted
from console.tui import styled_text as styled
from console.tui.actions import Call, Change
from console.tui.comparisons import Comparisons
from console.tui.inbox_query import InboxQuery
from console.tui.keys import Key
from console.tui.screens.browse import BROWSE_KEYS
from console.tui.screens.thread_keys import THREAD_KEYS, ThreadKeys
from console.tui.views import submission as view
from console.tui.views.thread import sent_row

if TYPE_CHECKING:
    from console.tui.dialogs.form import Form

_Admin = partial(Key, needs="admin", on_row=True)
_LABELS = {
    ("flag", "approve"): "Remove",
    ("flag", "reject"): "Restore",
    ("flag", "edit"): "Correct",
    ("removal", "approve"): "Remove",
    ("removal", "reject"): "Keep",
    ("removal", "edit"): "Correct",
}


class InboxScreen(ThreadKeys):
    HELP = """What agents and members sent for review, the oldest first.
    Each row is shown beside the lesson it would replace, with the changed words marked and the
    cause of a conflict underlined. A decision takes one key, and can be undone.
    A member sees what they sent and what became of it, with questions and unread outcomes first."""
    KEYS = [
        _Admin(
            "inbox.approve", "a", "Approve", "Approve it in place of the match shown", in_bar=True
        ),
        _Admin("inbox.keep_both", "b", "Keep both", "Approve it beside its match", in_bar=True),
        _Admin(
            "inbox.duplicate", "d", "Duplicate", "Count it as a repeat of its match", in_bar=True
        ),
        _Admin("inbox.edit", "e", "Edit", "Edit it, then approve it", in_bar=True),
        _Admin(
            "inbox.reject",
            "r",
            "Reject",
            "Reject it, or all the marked rows",
            in_bar=True,
            takes_marks=True,
        ),
        Key(
            "inbox.filter",
            "/",
            "Filter",
            "Filter by label, text, topic, author and status",
            in_bar=True,
        ),
        *THREAD_KEYS,
        Key("inbox.next_match", "m", "Match", "Choose the next match", on_row=True, in_bar=True),
        _Admin(
            "inbox.find_match",
            "f",
            "Find match",
            "Search for the lesson that it repeats or replaces",
        ),
        Key(
            "inbox.mark",
            "space",
            "Mark",
            "Mark it, to reject several at once",
            "admin",
            in_bar=True,
        ),
        _Admin("inbox.mark_siblings", "M", "Mark alike", "Mark it and the rows like it"),
        _Admin("inbox.approve_with_note", "A", "Approve…", "Approve it with a note"),
        _Admin(
            "inbox.reject_with_note",
            "R",
            "Reject…",
            "Reject it with a note for its sender",
            takes_marks=True,
        ),
        Key(
            "inbox.make_rule",
            "p",
            "Make rule",
            "Propose the rejection note as a rule",
            "admin",
            in_bar=True,
        ),
        Key("inbox.open_match", "enter", "Open", "Open the match in Lessons", on_row=True),
        Key(
            "inbox.undo_decision",
            "U",
            "Undo this",
            "Undo the decision on this row",
            "member",
            on_row=True,
            in_bar=True,
        ),
        *BROWSE_KEYS,
    ]
    DEPARTED = "decided elsewhere"

    def __init__(self) -> None:
        super().__init__()
        self._query = InboxQuery()
        self._comparisons = Comparisons(
            self.service.inbox,
            self._rows_in_view,
            self._compared,
            partial(self.background, group="compare"),
        )
        self.feed.latest = self._comparisons.latest
        self._awaits_comparison = False
        """Whether the row in the reader is still to get the matches that it had when opened."""
        self._chosen_matches: dict[str, str] = {}
        """For each row where `m` chose another match than the default, that match."""
        self._other_preview: Submission | None = None
        """The row in the reader, as the store previews it for the chosen match."""
        self._last_note: str | None = None

    async def fetch(self, after: str | None) -> SubmissionPage:
        as_sender = (await self.service.session.identity()).role != "admin"
        if as_sender and not self._query.is_filtered:
            return await self.sent_page(after)
        return await self._query.page(self.service.inbox, after, as_sender=as_sender)

    def leaves_list(self, row: Submission, waits_for: str) -> bool:
        return self._query.waits_for(as_sender=self.as_sender) not in (None, waits_for)

    async def fetch_settlement(self, row: Submission) -> Event | None:
        return await self.console.presence.settlement(pending_id=row.id)

    def identify(self, row: Submission) -> str:
        return row.id

    def previewed(self, row: Submission) -> Submission:
        """The row with the approval that is on screen."""
        other = self._other_preview
        return other if other and other.id == row.id else row

    @property
    def ready(self) -> bool:
        """Not while the preview for a chosen match is still on its way."""
        if (row := self.shown) and (chosen := self._chosen_matches.get(row.id)):
            return self.story_id(row) == chosen and super().ready
        return super().ready

    def expect(self, row: Submission) -> None:
        self.draw_detail(row, self.reader.text_width)  # its diffs are cached

    def reload(self, *, own: bool = False) -> None:
        self._comparisons.mark_stale()
        self._awaits_comparison |= own
        super().reload(own=own)

    def draw_shown(self, *, new_subject: bool = False) -> None:
        super().draw_shown(new_subject=new_subject)
        self._comparisons.start()

    def _rows_in_view(self) -> list[Submission]:
        rows, index, size = self.feed.rows, self.feed.index, self.row_list.page_size
        if not self.is_current or self.following:
            return []
        return rows[index : index + max(size, 2)] + rows[max(0, index - size) : index]

    def _compared(self, fresh: Submission) -> None:
        """A row's first comparison is shown at once. A later one leaves the reader as it is."""
        self.feed.use_latest()
        shown, is_awaited = self.shown, False
        if shown and shown.id == fresh.id and self._awaits_comparison:
            is_awaited = fresh.status == "pending"
            if is_awaited and self.reads_differently(shown, fresh):
                self.hold_keys()
            self._awaits_comparison = not self._comparisons.is_current(fresh)
        if is_awaited or (shown and shown.id == fresh.id):
            self.redraw(hold=not is_awaited)
        else:
            self.row_list.redraw()
        is_ahead = any(row.id == fresh.id for row in self.feed.rows[self.feed.index :])
        if is_ahead and not self.as_sender and self._query.gather(fresh):
            super().reload()

    def row_opened(self, row: Submission) -> None:
        self._other_preview = None
        self._awaits_comparison = not self._comparisons.is_current(row)
        if chosen := self._chosen_matches.get(row.id):
            self.background(self._load_preview(row, chosen), "preview")

    def story_id(self, row: Submission) -> str | None:
        return target.id if (target := self.previewed(row).previewed) else None

    def reads_differently(self, shown: Submission, fresh: Submission) -> bool:
        def versions(row: Submission) -> list[object]:
            digest = row.approval and row.approval.digest
            weighty = (m for m in row.matches if m.close or m.id == row.target_id)
            return [digest, row.target_id, {(m.id, m.revision, m.state) for m in weighty}]

        # A sender decides nothing, and is shown an outcome at once.
        return not self.as_sender and versions(shown) != versions(fresh)

    def draw_row(self, row: Submission, width: int, roomy: bool) -> styled.Lines:
        if self.as_sender:
            return sent_row(row, width, roomy)
        refused, gathered = row.id in self.refusals, row.id in self._query.gathered
        return view.submission_row(row, width, roomy, refused=refused, gathered=gathered)

    def draw_detail(self, row: Submission, width: int) -> styled.Lines:
        news = view.arrivals(row, self._newer_copy(row), self.hint("inbox.next_match", "shows it"))
        row, plain = self.previewed(row), self.app.no_color
        lines = view.present(row, self.story, self._offers(row), width, plain=plain)
        return [*styled.wrap(news, width), *lines] if news else lines

    def _newer_copy(self, row: Submission) -> Submission | None:
        """The list's copy of the row in the reader, if the reader holds on to an older one."""
        fresh = self.feed.current
        is_newer = fresh and fresh.id == row.id and self.reads_differently(row, fresh)
        return fresh if is_newer else None

    def refusal_text(self, error: LessondeskError) -> str:
        if error.details.get("unseen"):
            return "a close lesson had gone live that was not on screen. It is now."
        return super().refusal_text(error)

    def _offers(self, row: Submission) -> Content:
        if self.settlement:
            return styled.BLANK
        if not row.decisions or self.service.session.read_only:
            waits = "It waits for an admin" if row.waits_for == "admin" else None
            return styled.dotted(waits, *self.sender_offers(row))
        explained = ("approve", "reject", "edit") if row.asks_removal else ("approve",)
        offers = [self.hint(f"inbox.{name}", row.decisions[name]) for name in explained]
        if len(row.choices) > 1:
            offers.append(self.hint("inbox.next_match", "next match"))
        elif row.choices == [None]:
            offers.append(self.hint("inbox.find_match", "finds a match"))
        return styled.dotted(*offers)

    def list_title(self) -> Content:
        status, terms = self._query.fields["status"], self._query.terms
        marked = len(self.row_list.marked)
        if not self._query.is_filtered:
            status, terms = "sent" if self.as_sender else status, self.counts_aside()
        return styled.dotted(
            status.title(), *terms, f"{marked} marked" if marked else None, tone=""
        )

    def detail_title(self, row: Submission) -> Content:
        return view.submission_heading(row)

    def show_empty(self) -> None:
        if self._query.is_filtered:
            self.show_placard(
                styled.line("Nothing fits this filter", styled.STRONG),
                self.hint("app.back", "clears it"),
            )
        elif self.as_sender:
            self.show_nothing_sent()
        elif (aside := self.counts_aside()) or not self.show_first_run():
            self.show_placard(
                styled.line("✓ Nothing waits for review", f"bold {styled.GOOD}"),
                f"Out of the way: {' and '.join(aside)}. The filter shows them."
                if aside
                else "Submissions, rule proposals, removal requests and flags arrive here by "
                "themselves.",
                styled.dotted(
                    self.hint("screen.duplicates", "opens the duplicates"),
                    self.hint("inbox.filter", "finds past decisions"),
                ),
            )

    def label(self, key: Key) -> str:
        if key.action == "reject" and self.row_list.marked:
            return f"Reject {len(self.row_list.marked)}"
        return _LABELS.get((self.shown.type if self.shown else "", key.action), super().label(key))

    def applies(self, key: Key) -> bool:
        if key.action == "mark":
            return self.feed.current is not None and "reject" in self.feed.current.decisions
        return bool(self._rule_text()) if key.action == "make_rule" else super().applies(key)

    def fits(self, key: Key, row: Submission) -> bool:
        if key.action == "open_match":
            return self.story_id(row) is not None
        if key.action == "undo_decision":
            is_admin = self.console.pulse is not None and self.console.pulse.role == "admin"
            return row.status == "withdrawn" or (is_admin and row.status != "pending")
        if key.action == "next_match":
            return len(row.choices) > 1 or self._newer_copy(row) is not None
        if key.action == "find_match":
            return bool(row.choices)
        if key.action == "mark_siblings":
            return bool(row.siblings)
        decisions = self.previewed(row).decisions
        return key.action.removesuffix("_with_note") in decisions or super().fits(key, row)

    # Deciding.

    def _decide(
        self, row: Submission, call: Call, saved: Callable[[], None] = lambda: None
    ) -> None:
        self.console.actions.perform(self.settling(row, call, lambda _: saved()))

    async def action_approve(self, row: Submission) -> None:
        call = partial(self.service.inbox.approve_as_previewed, self.previewed(row))
        if row.asks_removal:
            from console.tui.screens.inbox_dialogs import confirm_removal

            await self.open(confirm_removal(row, partial(self._decide, row, call)))
        else:
            self._decide(row, call)

    def action_keep_both(self, row: Submission) -> None:
        self._decide(row, partial(self.service.inbox.keep_both_as_shown, self.previewed(row)))

    def action_duplicate(self, row: Submission) -> None:
        mark = partial(self.service.inbox.mark_duplicate, row.id, target=self.story_id(row))
        self._decide(row, mark)

    async def action_reject(self, row: Submission) -> None:
        if self.row_list.marked:
            await self.action_reject_with_note(row)
        else:
            self._decide(row, partial(self.service.inbox.reject, row.id))

    async def action_approve_with_note(self, row: Submission) -> None:
        from console.tui.screens.inbox_dialogs import approve_with_note

        shown = self.previewed(row)

        def approve(note: str | None, saved: Callable[[], None]) -> None:
            call = partial(self.service.inbox.approve_as_previewed, shown, note=note)
            self._decide(row, call, saved)

        await self.open(approve_with_note(shown, approve))

    async def action_reject_with_note(self, row: Submission) -> None:
        from console.tui.screens.inbox_dialogs import reject_with_note

        rows = list(self.row_list.marked.values()) or [row]

        def reject(note: str | None, saved: Callable[[], None]) -> None:
            self._last_note = note
            call = partial(self.service.inbox.reject, note=note)
            changes = [self.settling(one, partial(call, one.id), lambda _: saved()) for one in rows]
            self.redraw()
            says = f"Rejected {counted(len(rows), 'submission')}" if rows[1:] else None
            self.console.actions.perform(*changes, says=says)

        await self.open(reject_with_note(rows, reject))

    async def action_edit(self, row: Submission) -> None:
        from console.tui.screens.inbox_dialogs import edit_then_approve

        shown = self.previewed(row)

        def save(form: "Form", changes: Draft | None) -> None:
            call = partial(self.service.inbox.approve_as_previewed, shown, changes=changes)
            form.save(call, lambda _: self.drop(row), partial(self.seek, row.id))

        await self.open(edit_then_approve(shown, save))

    def action_undo_decision(self, row: Submission) -> None:
        from console.tui.dialogs.take_back import undo_decision

        def undone() -> None:
            if self._query.fields["status"] == row.status:
                self.drop(row)

        undo_decision(self.console, row.id, undone)

    def _rule_text(self) -> str | None:
        rejected = self.shown and self.shown.status == "rejected" and self.shown.review_note
        return rejected or self._last_note

    def action_make_rule(self) -> None:
        from console.rules.sync import Rules

        propose = partial(Rules(self.service).propose, self._rule_text() or "")
        self._last_note = None
        self.console.actions.perform(Change(propose))

    # Looking.

    def action_next_match(self, row: Submission) -> None:
        if self._newer_copy(row):
            self.show_current()
        else:
            now = self.story_id(row)
            at = row.choices.index(now) if now in row.choices else -1
            self._choose_match(row, row.choices[(at + 1) % len(row.choices)])

    async def action_find_match(self, row: Submission) -> None:
        from console.tui.dialogs.lesson_picker import lesson_picker

        def choose(lesson: Lesson) -> None:
            self._choose_match(row, lesson.id)

        title = "Which lesson does it repeat or replace?"
        await self.open(lesson_picker(title, self.service.lessons, row.title, choose))

    def _choose_match(self, row: Submission, chosen: str | None) -> None:
        if chosen is None or (row.previewed and chosen == row.previewed.id):
            self._chosen_matches.pop(row.id, None)
            self._other_preview = None
            self.draw_shown(new_subject=True)
        else:
            self._chosen_matches[row.id] = chosen
            self.background(self._load_preview(row, chosen), "preview")

    async def _load_preview(self, row: Submission, chosen: str) -> None:
        preview = None
        try:
            preview = await self.service.inbox.get(row.id, target=chosen)
        finally:
            # The choice follows what can be shown: the match may be gone, or merged into another.
            if preview and preview.approval and preview.approval.target_id:
                self._chosen_matches[row.id] = preview.approval.target_id
            else:
                self._chosen_matches.pop(row.id, None)
                preview = None
            if self.shown and self.shown.id == row.id:
                self._other_preview = preview
                self.draw_shown(new_subject=True)
                self.draw_bars()

    def action_mark(self) -> None:
        row = self.feed.current
        if row and self.row_list.marked.pop(row.id, None) is None:
            self.row_list.marked[row.id] = row
        self.feed.move_to(self.feed.index + 1)
        self.redraw()

    def action_mark_siblings(self, row: Submission) -> None:
        alike = {row.id, *(sibling.id for sibling in row.siblings)}
        self.row_list.marked |= {one.id: one for one in self.feed.rows if one.id in alike}
        self.redraw()

    async def action_open_match(self, row: Submission) -> None:
        from console.tui.screens.lessons import open_lesson

        await open_lesson(self, self.story_id(row) or "")

    async def action_filter(self) -> None:
        from console.tui.screens.inbox_dialogs import filter_form

        fields = self._query.fields
        if self.as_sender and not self._query.is_filtered:
            fields = fields | {"status": "all"}
        await self.open(filter_form(fields, self._set_filter))

    def show_rule_proposals(self, project: str, first: str) -> None:
        self._set_filter({"topic": project, "kind": "rule"})
        self.seek(first)

    def _set_filter(self, wanted: dict[str, str]) -> None:
        self._query = InboxQuery.of(wanted)
        self.row_list.marked.clear()
        self.restart()

    def step_back(self) -> bool:
        if self.row_list.marked:
            self.row_list.marked.clear()
            self.redraw()
        elif self._query.is_filtered:
            self._set_filter({})
            return not self.came_from
        else:
            return False
        return True
