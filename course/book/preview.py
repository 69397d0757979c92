"""Build a few pages on their own and photograph them: `python -m course.book.preview`."""

import argparse
import re
import shutil
import sys
from pathlib import Path

import yaml
from playwright.sync_api import FloatRect, sync_playwright

from course.book.build import render_site, run_pages
from course.book.chromium import find_chromium
from course.errors import CourseError

# These two come along so that terms and citations are checked.
BACK_MATTER = ("glossary.md", "bibliography.md")
ABSENT_TARGET = re.compile(
    r"myst\.xref_missing|undefined label|equation not found|not readable: exercises"
)
SLICE_HEIGHT = 1500
UNFOLD = """async () => {
    document.querySelectorAll("article details").forEach(part => part.open = true);
    for (const box of document.querySelectorAll(".toggle-hidden"))
        box.classList.remove("toggle-hidden");
    await window.MathJax?.startup?.promise;
}"""
NO_ANIMATION = """
    * {transition: none !important; animation: none !important}
    #pst-back-to-top {display: none !important}
"""


def copy_pages(root: Path, book: Path, pages: list[Path]) -> None:
    """Make `book` a small book that holds only these pages."""
    skipped = shutil.ignore_patterns("*.md", "__pycache__")
    for folder in ("chapters", "helpers", "exercises"):
        shutil.rmtree(book / folder, ignore_errors=True)
        if (root / folder).is_dir():
            shutil.copytree(root / folder, book / folder, ignore=skipped)
    shutil.copy2(root / "_config.yml", book)
    pages = [*pages, *(root / "chapters" / name for name in BACK_MATTER)]
    for page in pages:
        shutil.copy2(page, book / "chapters")
    first, *rest = dict.fromkeys(f"chapters/{page.stem}" for page in pages)
    contents = {"format": "jb-book", "root": first, "chapters": [{"file": name} for name in rest]}
    (book / "_toc.yml").write_text(yaml.safe_dump(contents), encoding="utf-8")


def take_screenshots(pages: list[Path], folder: Path, *, phone: bool, dark: bool) -> None:
    """Save each HTML page, unfolded, as a run of pictures."""
    folder.mkdir(exist_ok=True)
    width = 390 if phone else 900
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        tab = browser.new_page(
            viewport={"width": width, "height": SLICE_HEIGHT},
            color_scheme="dark" if dark else "light",
        )
        tab.set_default_timeout(120_000)
        for page in pages:
            name = page.stem + "-phone" * phone + "-dark" * dark
            for old in folder.glob(f"{name}-[0-9][0-9].png"):
                old.unlink()
            tab.goto(page.as_uri())
            tab.add_style_tag(content=NO_ANIMATION)
            tab.evaluate(UNFOLD)
            for formula in tab.locator("[data-mjx-error]").all():
                print(f"{page.stem}: bad maths: {formula.get_attribute('data-mjx-error')}")
            height = tab.evaluate("document.documentElement.scrollHeight")
            for number, top in enumerate(range(0, height, SLICE_HEIGHT), start=1):
                picture = folder / f"{name}-{number:02}.png"
                clip = FloatRect(x=0, y=top, width=width, height=SLICE_HEIGHT)
                tab.screenshot(path=picture, full_page=True, clip=clip)
                print(picture)


def preview(root: Path, outdir: Path, pages: list[Path], *, phone: bool, dark: bool) -> None:
    """Build and photograph the pages. Only links out of them may be left unresolved."""
    book = outdir.resolve() / "book"
    if absent := [str(page) for page in pages if not page.is_file()]:
        raise CourseError(f"No such page: {', '.join(absent)}. Give paths like chapters/NAME.md.")
    if book.exists() and not (book / "_build").is_dir():
        raise CourseError(f"{book} is not a preview and would be overwritten. Name another folder.")
    (book / "_build").mkdir(parents=True, exist_ok=True)
    copy_pages(root, book, pages)
    run_pages(book)
    warnings = [line for line in render_site(book).splitlines() if not ABSENT_TARGET.search(line)]
    built = [book / "_build" / "html" / "chapters" / f"{page.stem}.html" for page in pages]
    take_screenshots(built, outdir / "shots", phone=phone, dark=dark)
    if warnings:
        raise CourseError("\n".join(["These would fail the book's build:", *warnings]))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m course.book.preview", description=__doc__)
    parser.add_argument("outdir", type=Path, help="gets the site in book/ and pictures in shots/")
    parser.add_argument("pages", type=Path, nargs="+", help="pages such as chapters/welcome.md")
    parser.add_argument("--phone", action="store_true", help="photograph at a phone's width")
    parser.add_argument("--dark", action="store_true", help="photograph the dark theme")
    options = parser.parse_args()
    root = options.pages[0].resolve().parent.parent
    try:
        preview(root, options.outdir, options.pages, phone=options.phone, dark=options.dark)
    except CourseError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
