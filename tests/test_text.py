import unicodedata

from hypothesis import given, seed
from hypothesis import strategies as st

from console.diff import word_diff
from console.text import sanitise, sanitise_line

BIDI_CONTROLS = {"LRE", "RLE", "PDF", "LRO", "RLO", "LRI", "RLI", "FSI", "PDI"}
HOSTILE = st.lists(
    st.text(st.characters(), max_size=5)
    | st.sampled_from(["\x1b[2J", "\x1b]52;c;eA==\x07", "\x9b1m", "\r", "\r\n", "\u202e", "\udc9b"])
).map("".join)


def is_harmless(character):
    return (
        unicodedata.category(character) not in ("Cc", "Cs", "Zl", "Zp")
        and unicodedata.bidirectional(character) not in BIDI_CONTROLS
    )


@seed(1)
@given(HOSTILE)
def test_nothing_that_a_terminal_obeys_survives(text):
    assert all(map(is_harmless, sanitise(text).replace("\n", "")))
    assert all(map(is_harmless, sanitise_line(text)))


def test_ordinary_text_is_untouched_and_the_rest_is_made_visible():
    plain = "Use list[str]; logs are in [/var/log/app]\nZürich, 缓存, می‌خواهم"
    assert sanitise(plain) == plain
    assert sanitise("a\x1b[0m\u202eb\U000e0041") == "a␛[0m‹U+202E›b‹U+E0041›"


@seed(1)
@given(HOSTILE, HOSTILE)
def test_each_side_of_a_diff_is_its_text_exactly(old, new):
    diff = word_diff(old, new)
    assert ["".join(span.text for span in side) for side in (diff.old, diff.new)] == [old, new]


def test_a_diff_marks_whole_words_and_the_cause_among_them():
    diff = word_diff("Wait 30.5 s, 要开启", "Then wait 300 s, 不要开启", ["30.5"], ["300"])
    assert [span.text for span in diff.old if span.cause] == ["30.5"]
    assert [span.text for span in diff.new if span.changed] == ["Then wait ", "300", "不"]
