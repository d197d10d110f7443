import pytest

from console.tui.draft_text import as_fields, as_text

LABELS = ["Title", "Text"]


@pytest.mark.parametrize(
    "text", ["# Heading\n\n#!/bin/sh\n\tmake", "#~ mine\n#~~ too", "=== Title ===\n====", ""]
)
def test_a_line_that_looks_like_a_mark_stays_text(text):
    fields = {"Title": "# 1", "Text": text}
    written = as_text(fields, {"Text": "Theirs.\n=== Title ===\n\nMore."})
    assert "Theirs." in written and as_fields(written, LABELS, "Text") == fields


def test_a_file_without_headings_is_the_main_text_and_an_empty_one_changes_nothing():
    assert as_fields("# Mine\nAll of it.\n", LABELS, "Text") == {"Text": "# Mine\nAll of it."}
    assert as_fields("\n", LABELS, "Text") == {}
