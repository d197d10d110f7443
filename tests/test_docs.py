"""The reference pages name everything that the product offers."""

import re
from pathlib import Path

from console.schema import rpc_names

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_every_rpc_is_in_the_reference():
    reference = (ROOT / "docs" / "rpcs.md").read_text()
    assert [name for name in rpc_names() if f"`{name}`" not in reference] == []


def test_every_link_between_pages_leads_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
