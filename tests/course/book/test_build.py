import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

from course.book.build import build_book
from course.errors import CourseError

TWO_PAGES = "format: jb-book\nroot: chapters/one\nchapters:\n- file: chapters/two\n"
WORK = "@article{made2001, author={Made, Ann}, title={Up}, journal={None}, year={2001}}"
WIDE = " + ".join(["x^2"] * 40)
LESSON = f"""
```{{code-cell}} ipython3
import helpers
import matplotlib.pyplot as plt
```

```{{code-cell}} ipython3
:tags: [remove-cell]
unseen = 2 * helpers.SLOPE
```

Twice the slope is {{eval}}`f"{{unseen:.1f}}"` by {{eq}}`eq-wide` {{cite:p}}`made2001`.
See {{numref}}`fig-line`, [the next page](two.md) and {{assignment}}`task`.

$$ {WIDE} $$ (eq-wide)

|{" heading |" * 20}
|{"---|" * 20}
|{" 1 |" * 20}

```{{code-cell}} ipython3
---
tags: [hide-input]
mystnb:
  image: {{alt: "A falling line."}}
  figure: {{name: fig-line, caption: "The line falls."}}
---
plt.plot([0, helpers.SLOPE])
```
"""


@pytest.fixture(scope="module")
def site(new_book):
    book = new_book()
    book.write("_toc.yml", TWO_PAGES)
    book.write("chapters/references.bib", WORK)
    book.write("exercises/task/task.ipynb", "{}")
    for folder in ("solutions/task", "docs", "tests"):
        book.write(f"{folder}/private.md", "# Confidential")
    book.page("one", LESSON)
    book.write("chapters/two.md", "# Two\n\nAardvark.\n\n```{bibliography}\n```\n")
    assert build_book(book.root) == book.html / "index.html"
    return book


def test_the_page_shows_values_captions_and_the_assignment(site):
    page = site.shown("one")
    assert "Twice the slope is −3.0 by" in page
    assert "Figure 1 </span>" in page
    assert "Line2D" not in page
    assert "unseen" not in page
    for link in (r"_downloads/\w+/task.ipynb", "_sources/chapters/one.ipynb"):
        assert (site.html / re.search(link, page)[0]).is_file()


def test_nothing_private_is_in_the_site(site):
    files = [path for path in site.html.rglob("*") if path.is_file()]
    assert files
    assert not [path for path in files if b"Confidential" in path.read_bytes()]


def test_the_download_is_a_plain_notebook(site):
    notebook = nbformat.read(site.html / "_sources/chapters/one.ipynb", as_version=4)
    nbformat.validate(notebook)
    _, imports, prose, figure, caption, references = notebook.cells
    assert imports.source.startswith("import helpers")
    assert prose.source.startswith(
        "Twice the slope is −3.0 by (1) (Made, 2001).\nSee Figure 1, the next page and `task`."
    )
    assert r"x^2 \tag{1} $$" in prose.source
    assert figure.metadata.jupyter.source_hidden
    assert caption.source == "**Figure 1.** The line falls."
    assert "Made (2001). Up." in references.source


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium on PATH")
def test_the_site_works_from_disk_on_a_phone(site):
    faults, requests = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 390, "height": 800}, offline=True)
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda entry: entry.type == "error" and faults.append(entry.text))
        tab.on("requestfailed", lambda request: faults.append(request.url))
        tab.on("request", lambda request: requests.append(request.url))
        tab.goto((site.html / "chapters/one.html").as_uri())
        tab.wait_for_selector("div.math svg")
        assert tab.evaluate("document.documentElement.scrollWidth") == 390
        tab.locator(".primary-toggle:visible").click()
        expect(tab.locator("dialog a", has_text="Two")).to_be_in_viewport()
        tab.set_viewport_size({"width": 1400, "height": 800})
        tab.goto((site.html / "search.html").as_uri() + "?q=aardvark")
        tab.locator("#search-results a", has_text="Two").click()
        tab.wait_for_load_state()
        expect(tab.locator(".search-button__button:visible")).to_have_count(1)
    assert not faults
    assert all(url.startswith("file:") for url in requests)


def test_an_edit_reruns_its_page_and_helpers_reruns_all(book):
    def body(mark):
        code = "```{code-cell} ipython3\nimport helpers, uuid\n```\n"
        return code + f'{{eval}}`f"{mark} {{helpers.SLOPE}} {{uuid.uuid4()}}"`'

    book.write("_toc.yml", TWO_PAGES)
    book.page("one", body("old"))
    book.page("two", body("old"))
    build_book(book.root)
    second = book.shown("two")

    os.utime(book.page("one", body("new")), (0, 0))  # as when a backup is restored
    book.write("helpers/selfcheck/hints.py", "")
    build_book(book.root)
    assert "new −1.5" in book.shown("one")
    assert book.shown("two") == second

    book.write("helpers/__init__.py", "SLOPE = 7\n")
    build_book(book.root)
    assert "new 7" in book.shown("one")
    assert "old 7" in book.shown("two")


def figure_page(book, name, title, label):
    book.write(f"chapters/{label}.svg", "<svg/>")
    figure = f"```{{figure}} {label}.svg\n:alt: Nothing.\n:name: {label}\nEmpty.\n```"
    equation = f"$$ x $$ (eq-{label})\n\nBy {{eq}}`eq-{label}`."
    book.write(f"chapters/{name}.md", f"# {title}\n\n{figure}\n\n{equation}\n")


def test_numbers_follow_chapters_and_nothing_stale_stays(book):
    book.write("_toc.yml", f"{TWO_PAGES}- file: chapters/three\n")
    figure_page(book, "one", "7. Seven", "first")
    figure_page(book, "two", "7.1 Within seven", "second")
    figure_page(book, "three", "Appendix: more", "third")
    # Two builds at once: the second waits for the first.
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(build_book, [book.root] * 2)) == [book.html / "index.html"] * 2
    for name, number in {"one": "7.1", "two": "7.2", "three": "A.1"}.items():
        assert f"Figure {number} </span>" in book.shown(name)
        assert f">({number})</a>" in book.shown(name)

    figure_page(book, "two", "7.1 Within seven", "redrawn")
    build_book(book.root)
    images = {path.stem for path in (book.html / "_images").iterdir()}
    assert images == {"first", "redrawn", "third"}

    figure_page(book, "two", "7.1 Renamed", "redrawn")
    build_book(book.root)
    assert "7.1 Renamed" in book.shown("three")

    book.write("_toc.yml", TWO_PAGES)
    (book.root / "chapters/three.md").unlink()
    build_book(book.root)
    assert not [*book.html.rglob("three*"), *book.html.rglob("third*")]
    assert "Appendix" not in book.shown("two")


def test_sphinx_warnings_fail_every_build(book):
    book.write("chapters/dot.svg", "<svg/>")
    book.write("chapters/one.md", "# One\n\n{term}`absent`\n\n![](dot.svg)\n")
    for _ in range(2):
        with pytest.raises(CourseError, match="(?s)no alt text.*term not in glossary"):
            build_book(book.root)


def test_a_link_from_an_unchanged_page_fails_when_its_target_goes(book):
    book.write("_toc.yml", f"{TWO_PAGES}- file: chapters/three\n")
    book.write("chapters/one.md", "# One\n")
    book.write("chapters/two.md", "# Two\n\n{ref}`there`\n")
    book.write("chapters/three.md", "(there)=\n# Three\n")
    build_book(book.root)
    book.write("chapters/three.md", "# Three\n")
    with pytest.raises(CourseError, match="undefined label: 'there'"):
        build_book(book.root)


def test_a_missing_page_or_book_is_named(book, tmp_path):
    with pytest.raises(CourseError, match="do not exist: chapters/one.md"):
        build_book(book.root)
    with pytest.raises(CourseError, match="has no _config.yml"):
        build_book(tmp_path)
