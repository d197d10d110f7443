"""Which lessons the Lessons screen lists, in what order, and how that is said."""

from dataclasses import dataclass, field, replace
from typing import Self, get_args

from console.service.models import Kind, LessonFilter, LessonSort, SearchSort, State
from console.tui.dialogs.form import Field, Form

SORTS: dict[LessonSort, str] = {
    "recent": "last changed",
    "newest": "newest",
    "oldest": "oldest",
    "title": "title",
    "strongest": "highest confidence",
    "weakest": "lowest confidence",
    "recurring": "most recurring",
}
SEARCH_SORTS: dict[SearchSort, str] = {
    "relevance": "relevance",
    "recent": "last changed",
    "frequent": "most used",
}
_ONLY: dict[str, tuple[str, object]] = {
    "trusted": ("trusted", True),
    "low confidence": ("confidence_below", 0.5),
    "dormant": ("dormant", True),
    "dormant soon": ("dormant_soon", True),
    "repeated title": ("repeated_title", True),
    "global": ("scope", "global"),
}
_TYPED = {
    "title_contains": "Title has",
    "topic": "Topic",
    "category": "Category",
    "author": "Author",
}
_ANY = "any"


@dataclass(frozen=True)
class Query:
    where: LessonFilter = field(default_factory=LessonFilter)
    sort: LessonSort = "recent"
    words: str = ""
    search_sort: SearchSort = "relevance"
    name: str = ""
    """Said in place of the filter, when another screen or a link chose it."""

    @classmethod
    def of(cls, lesson_id: str) -> Self:
        return cls(LessonFilter(ids=[lesson_id], state="all"), name="One lesson")

    def but(self, *, where: LessonFilter, words: str) -> Self:
        return replace(self, where=where, words=words, name="")

    def describe(self) -> list[str | None]:
        if self.name:
            return [self.name]
        where = self.where
        terms = [
            *(getattr(where, name) for name in _TYPED),
            where.kind,
            *(where.tags or []),
            _only(where),
        ]
        if self.words:
            return [f"Search “{self.words}”", *terms, f"by {SEARCH_SORTS[self.search_sort]}"]
        return [f"{where.state.title()} lessons", *terms, f"by {SORTS[self.sort]}"]


def filter_fields(where: LessonFilter) -> list[Field]:
    return [
        *(Field(name, label, getattr(where, name) or "", _ANY) for name, label in _TYPED.items()),
        Field("tags", "Tags", ", ".join(where.tags or []), _ANY),
        Field("state", "State", where.state, options=(*get_args(State), "all")),
        Field("kind", "Kind", where.kind or _ANY, options=(_ANY, *get_args(Kind))),
        Field("only", "Only", _only(where) or _ANY, options=(_ANY, *_ONLY)),
    ]


def filter_from(form: Form) -> LessonFilter:
    wanted: dict[str, object] = {name: form[name] or None for name in (*_TYPED, "state")}
    wanted["tags"] = [tag.strip() for tag in form["tags"].split(",") if tag.strip()] or None
    wanted["kind"] = None if form["kind"] == _ANY else form["kind"]
    if form["only"] != _ANY:
        name, value = _ONLY[form["only"]]
        wanted[name] = value
    return LessonFilter.model_validate(wanted)


def _only(where: LessonFilter) -> str | None:
    return next(
        (label for label, (name, value) in _ONLY.items() if getattr(where, name) == value), None
    )
