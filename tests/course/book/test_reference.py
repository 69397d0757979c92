import re
from pathlib import Path

import helpers

REFERENCE = Path(__file__).parents[3] / "chapters" / "reference.md"


def test_the_reference_lists_every_public_name_once():
    listed = re.findall(r":: helpers\.(\w+)", REFERENCE.read_text(encoding="utf-8"))
    assert sorted(listed) == sorted(helpers.__all__)
