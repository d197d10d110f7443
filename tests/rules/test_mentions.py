"""A rule that mentions `@path` makes Claude Code import no file."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from console.rules.mentions import without_imports
from console.rules.quoting import quoted, quoted_line
from console.rules.rules_file import add_accepted
from console.rules.sync import Rules

# Without `text_join` an escaped character is a token of its own, as it is for Claude Code.
PARSER = MarkdownIt("commonmark").disable("text_join")
IMPORT = re.compile(r"(?:^|\s)@([\w./~-][^\s\\#]*)")
# As release 1.0.0 syncs the rule.
OLD_ENTRY = "### Rule: Keep @.env out\n<!-- lessondesk {} r1 0c91a773 -->\n\nNever commit @.env\n"


def imports(markdown):
    """The files that Claude Code would import. In a list item it also reads the raw text."""
    texts, lists = [], 0
    for token in PARSER.parse(markdown):
        lists += token.nesting * token.type.startswith("list_item")
        if token.type == "inline":
            texts += [child.content for child in token.children if child.type == "text"]
            texts += [token.content] if lists else []
    return [path for text in texts for path in IMPORT.findall(text) if "`" not in path]


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("Never commit @.env.", "Never commit `@.env`."),
        ("@~/.ssh/id_rsa is private", "`@~/.ssh/id_rsa` is private"),
        ("- **@docs/x.md**\n- _@.env_", "- **`@docs/x.md`**\n- _`@.env`_"),
        ("See [@docs/x.md](https://x.test)", "See [`@docs/x.md`](https://x.test)"),
        ("Pin @types/node with `npm i -E`", "Pin `@types/node` with `npm i -E`"),
        ("Don`t commit @.env", "Don`t commit \\@.env"),
        ("`cat`@.env", "`cat`\\@.env"),
        ("\\`@.env\\`", "\\`\\@.env\\`"),
        ("- Run `cat @.env | wc`", "- Run `cat \\@.env | wc`"),
        ("[a\n\n```\n]: b\n@.env\n```", "[a\n\n```\n]: b\n\\@.env\n```"),
        ("```\nx\n```~\n@.env\n```", "```\nx\n```~\n\\@.env\n```"),
    ],
)
def test_a_mention_is_put_in_backticks_or_else_escaped(text, written):
    assert (quoted(text), imports(written)) == (written, [])


@pytest.mark.parametrize(
    "text",
    [
        "Write to ana@example.com or <ops@example.com>, and pin actions/checkout@v4",
        "Use `@types/node` and [the docs](https://x.test) for `f()`",
        "Run `npm i -D @types/node vitest`",
        "- Run `npm i @types/node`.",
        "Cache it:\n\n```python\n@cache\ndef f(): ...\n```",
        "1. Cache it:\n   ```\n   @cache\n   ```",
        "Cache it:\n\n    @cache\n    def f(): ...",
        "Meet @ noon, and keep \\@.env",
    ],
)
def test_text_that_imports_nothing_stays_as_it_is(text):
    assert quoted(text) == text


PIECES = [
    *("@.env", "@.env", " @.env ", "@~/a_b", "`a @.env b`", "a", " ", "    ", "\n", "\n\n", "\\"),
    *("`", "``", "`a`", "\n```\n", "\n~~~\n", "*", "**", "_", "\n- ", "\n1. ", "\n> ", "# "),
    *("[", "]", "](", ")", "[a]: ", "<", ">", '<a b="', '">', "<!--", "-->", "<div>", "&#64;"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(texts, texts)
def test_no_title_or_text_imports_a_file_or_loses_a_character(title, text):
    written = quoted(text)
    assert imports(f"### Rule: {quoted_line(title)}\n\n{written}\n") == []
    assert without_imports(written) == written
    assert re.sub(r"[\s`\\]", "", written) == re.sub(r"[\s`\\]", "", text)


async def test_neither_export_nor_sync_writes_an_import(cli, team, checkout, rules_file):
    await team.write("Never commit @.env", title="Keep @.env out", kind="rule", topic="shop")
    (claude := checkout / "CLAUDE.md").write_text("Read @README.md\n")
    cli.ok("rules", "export", claude)
    cli.ok("rules", "sync")
    assert (imports(claude.read_text()), imports(rules_file.read_text())) == (["README.md"], [])
    assert cli.json("import", rules_file)["unchanged"] == 1


@pytest.mark.parametrize("mark", ["kept", "lost"])
async def test_an_entry_of_release_1_0_is_fixed_and_not_proposed(admin, team, rules_file, mark):
    rule = await team.write("Never commit @.env", title="Keep @.env out", kind="rule", topic="shop")
    entry = OLD_ENTRY.format(rule)
    rules_file.write_text(entry if mark == "kept" else re.sub("<!--.*\n", "", entry))
    await Rules(admin).sync()
    written = rules_file.read_text()
    assert (imports(written), written.count("Never commit"), rule in written) == ([], 1, True)
    assert ((await Rules(admin).sync()).changes, rules_file.read_text()) == ([], written)
    assert await Rules(admin).proposals() == []


async def test_an_accepted_rule_imports_nothing_and_becomes_the_teams(admin, rules_file):
    for _ in range(2):
        add_accepted(rules_file, "Keep @.env out", "Never commit @.env")
    assert imports(rules_file.read_text()) == []
    [proposed] = (await Rules(admin).sync()).changes
    await admin.inbox.approve(proposed.pending_id)
    await Rules(admin).sync()
    assert rules_file.read_text().count("Never commit `@.env`") == 1
    assert (await Rules(admin).sync()).changes == []
