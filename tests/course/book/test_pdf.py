from concurrent.futures import ThreadPoolExecutor

import pytest
from pypdf import PdfReader

from course.book import chromium
from course.book.pdf import build_pdf
from course.errors import CourseError

CONTENTS = """format: jb-book
root: chapters/one
parts:
- caption: The only part
  chapters:
  - file: chapters/two
"""
LESSON = rf"""
See [the answer](two.md#shared-heading) and {{assignment}}`task`, where $\alpha = 1$.

## Shared heading

```{{code-cell}} ipython3
long_line = "{"word " * 40}finis"
```

```{{code-cell}} ipython3
:tags: [hide-input]
boilerplate = 6 * 7
print("Result", boilerplate)
```

```{{code-cell}} ipython3
:tags: [hide-cell]
print("Folded " + "solution")
```
"""
ANSWER = "# Two\n\n## Shared heading\n\n```{admonition} Why?\n:class: dropdown\nAardvark.\n```\n"


def test_the_pdf_is_a_whole_book(browser, book):
    book.write("_toc.yml", CONTENTS)
    book.write("exercises/task/task.ipynb", "{}")
    book.page("one", LESSON)
    book.write("chapters/two.md", ANSWER)
    # A thread can hold only one Playwright, and `browser` has this thread's.
    with ThreadPoolExecutor() as pool:
        pdf = PdfReader(pool.submit(build_pdf, book.root).result())
    title, contents, one, two = (" ".join(page.extract_text().split()) for page in pdf.pages)

    assert title.startswith("Explaining Predictions")
    assert "Page one 3 Shared heading 3 THE ONLY PART Two 4 Shared heading 4" in contents
    bookmarks = [mark.title for mark in pdf.outline if not isinstance(mark, list)]
    assert bookmarks == ["Contents", "Page one", "Two"]
    for shown in ("finis", "Result 42", "Folded solution"):
        assert shown in one
    for absent in ("boilerplate", "alpha", "Show"):
        assert absent not in one
    assert "Aardvark." in two
    assert "4" in two

    (link,) = (annotation.get_object() for annotation in pdf.pages[2]["/Annots"])
    assert pdf.get_destination_page_number(pdf.named_destinations[link["/Dest"]]) == 3


def test_without_a_browser_the_error_says_what_to_install(book, monkeypatch):
    monkeypatch.setattr(chromium, "PLACES", [str(book.root / "absent")])
    with pytest.raises(CourseError, match="Chrome or Microsoft Edge.*Install one"):
        build_pdf(book.root)
