"""The inbox: read a proposal beside what it would replace, and decide with one key."""

from collections.abc import Coroutine
from functools import partial

from textual.content import Content

from console.service.models import Decision, Match, Submission, SubmissionPage
from console.tui import styled_text as styled
from console.tui.actions import Call, Change
from console.tui.keys import Key
from console.tui.screens.browse import BROWSE_KEYS, BrowseScreen
from console.tui.views import submission as view

_Admin = partial(Key, needs="admin", on_row=True)
_NO_FILTER = {"contains": "", "topic": "", "author": "", "kind": "", "status": "pending"}
_LABELS = {
    ("flag", "approve"): "Remove",
    ("flag", "reject"): "Restore",
    ("flag", "edit"): "Correct",
    ("removal", "approve"): "Remove",
    ("removal", "reject"): "Keep",
    ("removal", "edit"): "Correct",
}


class InboxScreen(BrowseScreen[Submission]):
    HELP = """What agents and members sent for review, the oldest first.
    Each row is shown beside the lesson it would replace, with the changed words marked and the
    cause of a conflict underlined. A decision takes one key, and can be undone."""
    KEYS = [
        _Admin(
            "inbox.approve", "a", "Approve", "Approve it in place of the match shown", in_bar=True
        ),
        _Admin("inbox.keep_both", "b", "Keep both", "Approve it beside its match", in_bar=True),
        _Admin(
            "inbox.duplicate", "d", "Duplicate", "Count it as a repeat of its match", in_bar=True
        ),
        _Admin("inbox.edit", "e", "Edit", "Edit it, then approve it", in_bar=True),
        _Admin("inbox.reject", "r", "Reject", "Reject it, or all the marked rows", in_bar=True),
        Key("inbox.filter", "/", "Filter", "Filter by text, topic, author and status", in_bar=True),
        Key("inbox.next_match", "m", "Match", "Choose the next match", on_row=True, in_bar=True),
        Key(
            "inbox.mark",
            "space",
            "Mark",
            "Mark it, to reject several at once",
            "admin",
            in_bar=True,
        ),
        _Admin("inbox.approve_with_note", "A", "Approve…", "Approve it with a note"),
        _Admin("inbox.reject_with_note", "R", "Reject…", "Reject it with a note for its sender"),
        Key(
            "inbox.make_rule",
            "p",
            "Make rule",
            "Propose the rejection note as a rule",
            "admin",
            in_bar=True,
        ),
        Key("inbox.open_match", "enter", "Open", "Open the match in Lessons", on_row=True),
        *BROWSE_KEYS,
    ]
    DEPARTED = "decided elsewhere"

    def __init__(self) -> None:
        super().__init__()
        self._filter = dict(_NO_FILTER)
        self._target_id: str | None = None
        self.last_note: str | None = None

    async def fetch(self, after: str | None) -> SubmissionPage:
        wanted = self._filter
        return await self.service.inbox.page(
            status=wanted["status"],
            topic=wanted["topic"] or None,
            author=wanted["author"] or None,
            kind=wanted["kind"] or None,
            contains=wanted["contains"] or None,
            newest_first=wanted["status"] != "pending",
            after=after,
            limit=20,
        )

    def identify(self, row: Submission) -> str:
        return row.id

    def target(self, row: Submission) -> Match | None:
        chosen = self._target_id if self.shown and self.shown.id == row.id else row.target_id
        return next((match for match in view.replaceable(row) if match.id == chosen), None)

    def expect(self, row: Submission) -> None:
        self.draw_detail(row, self.reader.text_width)  # its diffs are cached

    def row_opened(self, row: Submission) -> None:
        if row.id not in self.refusals or self.target(row) is None:
            self._target_id = row.target_id

    def story_id(self, row: Submission) -> str | None:
        return target.id if (target := self.target(row)) else None

    def reads_differently(self, shown: Submission, fresh: Submission) -> bool:
        def versions(row: Submission) -> list[object]:
            return [row.target_id, *((m.id, m.revision, m.state) for m in row.matches)]

        return versions(shown) != versions(fresh)

    def draw_row(self, row: Submission, width: int, roomy: bool) -> styled.Lines:
        return view.submission_row(row, width, roomy, refused=row.id in self.refusals)

    def draw_detail(self, row: Submission, width: int) -> styled.Lines:
        target = self.target(row)
        return view.present(
            row, target, self.story, self._offers(row), width, plain=self.app.no_color
        )

    def _offers(self, row: Submission) -> Content:
        if row.status != "pending":
            return styled.BLANK
        if self.service.session.refusal("admin"):
            return styled.line("It waits for an admin.", styled.MUTED)
        offers = [self.hint("inbox.approve", view.plan(row, self.target(row)))]
        if view.asks_removal(row):
            keeps = "restores it" if row.type == "flag" else "keeps it"
            offers += [self.hint("inbox.reject", keeps), self.hint("inbox.edit", "corrects it")]
        elif len(self._choices(row)) > 1:
            offers.append(self.hint("inbox.next_match", "next match"))
        return styled.dotted(*offers)

    def list_title(self) -> Content:
        status, marked = self._filter["status"], len(self.row_list.marked)
        terms = (value for name, value in self._filter.items() if name != "status")
        return styled.dotted(
            status.title(), *terms, f"{marked} marked" if marked else None, tone=""
        )

    def detail_title(self, row: Submission) -> Content:
        return view.submission_heading(row)

    def show_empty(self) -> None:
        if self._filter != _NO_FILTER:
            self.show_placard(
                styled.line("Nothing fits this filter", styled.STRONG),
                self.hint("app.back", "clears it"),
            )
        elif not self.show_first_run():
            admin = self.console.pulse is None or self.console.pulse.role == "admin"
            self.show_placard(
                styled.line("✓ Nothing waits for review", f"bold {styled.GOOD}"),
                "Submissions, rule proposals, removal requests and flags arrive here by themselves."
                if admin
                else "Only admins see the whole inbox. What you send for review shows here.",
                styled.dotted(
                    self.hint("screen.duplicates", "opens the duplicates"),
                    self.hint("inbox.filter", "finds past decisions"),
                ),
            )

    def label(self, key: Key) -> str:
        if key.action == "reject" and self.row_list.marked:
            return f"Reject {len(self.row_list.marked)}"
        return _LABELS.get((self.shown.type if self.shown else "", key.action), key.label)

    def applies(self, key: Key) -> bool:
        if key.action == "mark":
            return self.feed.current is not None and self.feed.current.status == "pending"
        return bool(self._rule_text()) if key.action == "make_rule" else super().applies(key)

    def fits(self, key: Key, row: Submission) -> bool:
        if key.action == "open_match":
            return self.target(row) is not None
        if key.action == "next_match":
            return len(self._choices(row)) > 1
        if key.action in ("keep_both", "duplicate") and (
            view.asks_removal(row) or not self.target(row)
        ):
            return False
        return row.status == "pending"

    # Deciding.

    def approval(self, row: Submission) -> "partial[Coroutine[None, None, Decision]]":
        """Names exactly what is on screen: this match at this revision, or no match at all."""
        target = self.target(row)
        return partial(
            self.service.inbox.approve,
            row.id,
            target=target.id if target else None,
            revision=target.revision if target else None,
            keep_both=target is None and not view.asks_removal(row),
        )

    def decide(self, row: Submission, call: Call) -> None:
        self.console.actions.perform(self.settling(row, call))

    async def action_approve(self, row: Submission) -> None:
        if view.asks_removal(row):
            from console.tui.screens.inbox_dialogs import confirm_removal

            await self.open(confirm_removal(self, row))
        else:
            self.decide(row, self.approval(row))

    def action_keep_both(self, row: Submission) -> None:
        self.decide(row, partial(self.service.inbox.approve, row.id, keep_both=True))

    def action_duplicate(self, row: Submission) -> None:
        self.decide(row, partial(self.service.inbox.mark_duplicate, row.id, target=self._target_id))

    async def action_reject(self, row: Submission) -> None:
        if self.row_list.marked:
            await self.action_reject_with_note(row)
        else:
            self.decide(row, partial(self.service.inbox.reject, row.id))

    async def action_approve_with_note(self, row: Submission) -> None:
        from console.tui.screens.inbox_dialogs import approve_with_note

        await self.open(approve_with_note(self, row))

    async def action_reject_with_note(self, row: Submission) -> None:
        from console.tui.screens.inbox_dialogs import reject_with_note

        await self.open(reject_with_note(self, list(self.row_list.marked.values()) or [row]))

    async def action_edit(self, row: Submission) -> None:
        from console.tui.screens.inbox_dialogs import edit_then_approve

        await self.open(edit_then_approve(self, row))

    def _rule_text(self) -> str | None:
        rejected = self.shown and self.shown.status == "rejected" and self.shown.review_note
        return rejected or self.last_note

    def action_make_rule(self) -> None:
        from console.rules.sync import Rules

        propose = partial(Rules(self.service).propose, self._rule_text() or "")
        self.last_note = None
        self.console.actions.perform(Change(propose))

    # Looking.

    def _choices(self, row: Submission) -> list[str | None]:
        """Replacing nothing is a choice only where that is the default."""
        if row.type != "lesson":
            return []
        ids: list[str | None] = [match.id for match in view.replaceable(row)]
        return ids if row.target_id in ids else [None, *ids]

    def action_next_match(self, row: Submission) -> None:
        choices = self._choices(row)
        at = choices.index(self._target_id) if self._target_id in choices else 0
        self._target_id = choices[(at + 1) % len(choices)]
        self.draw_shown(new_subject=True)

    def action_mark(self) -> None:
        row = self.feed.current
        if row and self.row_list.marked.pop(row.id, None) is None:
            self.row_list.marked[row.id] = row
        self.feed.move_to(self.feed.index + 1)
        self.redraw()

    async def action_open_match(self, row: Submission) -> None:
        from console.tui.screens.lessons import open_lesson

        await open_lesson(self, self._target_id or "")

    async def action_filter(self) -> None:
        from console.tui.screens.inbox_dialogs import filter_form

        await self.open(filter_form(self._filter, self._set_filter))

    def show_rule_proposals(self, project: str, first: str) -> None:
        self._set_filter({"topic": project, "kind": "rule"})
        self.seek(first)

    def _set_filter(self, wanted: dict[str, str]) -> None:
        self._filter = _NO_FILTER | wanted
        self.row_list.marked.clear()
        self.restart()

    def step_back(self) -> bool:
        if self.row_list.marked:
            self.row_list.marked.clear()
            self.redraw()
        elif self._filter != _NO_FILTER:
            self._set_filter({})
            return not self.came_from
        else:
            return False
        return True
