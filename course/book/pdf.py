"""Print the book to a PDF with Chromium."""

import io
import sys
from pathlib import Path

from playwright.sync_api import Error, Page, sync_playwright
from pypdf import PdfReader

from course.book.build import build_book, build_lock
from course.book.chromium import find_chromium
from course.book.print_layout import single_page_html
from course.errors import CourseError

WRITE_PAGE_NUMBERS = """numbers => {
    for (const link of document.querySelectorAll(".contents-list a"))
        link.querySelector(".page-number").textContent = numbers[link.hash.slice(1)];
}"""


def build_pdf(root: Path) -> Path:
    """Build the book in `root`, print it, and return the PDF."""
    chromium, root = find_chromium(), root.resolve()
    build_book(root)
    document = root / "_build" / "print.html"
    pdf = root / "_build" / "explaining-predictions.pdf"
    print("Printing the PDF ...", file=sys.stderr)
    with build_lock(root), sync_playwright() as playwright:
        document.write_text(single_page_html(root), encoding="utf-8")
        try:
            tab = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
            tab.goto(document.as_uri(), timeout=0)
            pdf.write_bytes(_print(tab))
        except Error as error:
            raise CourseError(f"{chromium} could not print the book: {error.message}") from error
    return pdf


def _print(tab: Page) -> bytes:
    tab.evaluate("MathJax.startup.promise")
    # Only a first printing can tell on which page each heading falls.
    proof = PdfReader(io.BytesIO(tab.pdf(prefer_css_page_size=True)))
    numbers = {
        name.lstrip("/"): (proof.get_destination_page_number(destination) or 0) + 1
        for name, destination in proof.named_destinations.items()
    }
    tab.evaluate(WRITE_PAGE_NUMBERS, numbers)
    return tab.pdf(prefer_css_page_size=True, print_background=True, outline=True, tagged=True)
