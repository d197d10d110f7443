"""The fields of the form that filters lessons, and the filter that comes out of them."""

from typing import get_args

from console.service.models import Kind, LessonFilter, State
from console.tui.dialogs.form import Field, Form
from console.tui.lesson_query import PRESETS, TEXT_FILTERS, preset_of

_ANY = "any"


def filter_fields(where: LessonFilter) -> list[Field]:
    return [
        *(
            Field(name, label, getattr(where, name) or "", _ANY)
            for name, label in TEXT_FILTERS.items()
        ),
        Field("tags", "Tags", ", ".join(where.tags or []), _ANY),
        Field("state", "State", where.state, options=(*get_args(State), "all")),
        Field("kind", "Kind", where.kind or _ANY, options=(_ANY, *get_args(Kind))),
        Field("only", "Only", preset_of(where) or _ANY, options=(_ANY, *PRESETS)),
    ]


def filter_from(form: Form) -> LessonFilter:
    wanted: dict[str, object] = {name: form[name] or None for name in (*TEXT_FILTERS, "state")}
    wanted["tags"] = [tag.strip() for tag in form["tags"].split(",") if tag.strip()] or None
    wanted["kind"] = None if form["kind"] == _ANY else form["kind"]
    if form["only"] != _ANY:
        name, value = PRESETS[form["only"]]
        wanted[name] = value
    return LessonFilter.model_validate(wanted)
