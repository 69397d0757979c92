import doctest
import re
from pathlib import Path

import helpers

PAGE = (Path(__file__).parents[2] / "chapters" / "reference.md").read_text(encoding="utf-8")


def test_the_page_has_one_entry_for_each_public_name():
    entries = re.findall(r"^\.\. (?:autofunction|autoclass|py:data):: helpers\.(\w+)", PAGE, re.M)
    assert sorted(entries) == sorted(helpers.__all__)


def test_the_examples_written_on_the_page_run():
    text = PAGE.replace("```", "")
    example = doctest.DocTestParser().get_doctest(text, {"helpers": helpers}, "page", "", 0)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted > 0
    assert outcome.failed == 0
