"""The built book in Chromium. One file, so that one test worker builds it and reads it."""

import socket
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urldefrag, urlsplit
from urllib.request import url2pathname

import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from sphinx_external_toc.parsing import parse_toc_yaml

ROOT = Path(__file__).parents[2]
PAGES = list(parse_toc_yaml(ROOT / "_toc.yml"))
DESKTOP, PHONE = {"width": 1400, "height": 900}, {"width": 390, "height": 800}
PATIENCE = 120_000  # milliseconds, for a machine that is busy with other tests
SETTLE = """async () => {
    await window.MathJax?.startup?.promise;
    for (const fold of document.querySelectorAll("article details")) fold.open = true;
    for (const box of document.querySelectorAll(".toggle-hidden"))
        box.classList.remove("toggle-hidden");
    await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
}"""
STILL = "*, ::before, ::after {transition: none !important; animation: none !important}"
RAW_MARKUP = r"""() => {
    const article = document.querySelector("article").cloneNode(true);
    // MathJax shows a command that it does not know in red, and reports no error.
    const refused = [...article.querySelectorAll("[data-mjx-error], mjx-container g[fill=red]")]
        .map(part => part.closest("mjx-container").textContent);
    article.querySelectorAll("pre, code, script, style, mjx-container").forEach(e => e.remove());
    const markup = /\\[a-zA-Z]{2,}|\\[(\[]|\$\$|\$\S*[_^]\S*\$|[_^]\{|\{[a-z][a-z:-]+\}|:::|```/g;
    return [...refused, ...(article.textContent.match(markup) ?? [])];
}"""
IMAGES_WITHOUT_ALT = r"""() => [...document.querySelectorAll("article img")]
    .filter(image => /^\s*$|\.(png|svg|jpe?g)$/.test(image.alt))
    .map(image => image.src.slice(-60))"""
OVERHANG = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
OUR_CONTENT = {"include": ["article"], "exclude": ["mjx-container > *"]}
RULES_OF_LOOK = ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]
# Axe visits every element, so formulas lose their paths and code keeps one token of each colour.
THIN_OUT = """() => {
    document.querySelectorAll("mjx-container > *").forEach(part => part.replaceChildren());
    const seen = new Set();
    for (const token of document.querySelectorAll("pre span")) {
        const look = token.className + token.closest(".cell_input, .cell_output")?.className;
        if (seen.has(look)) token.replaceWith(token.textContent);
        seen.add(look);
    }
    document.querySelectorAll("pre").forEach(code => code.normalize());
}"""


@pytest.fixture(scope="session")
def site(built_site):
    return built_site


@contextmanager
def visit(browser, page, viewport=DESKTOP):
    """Open a page offline, and give its tab and a growing list of (kind, detail) faults."""
    faults = []
    with browser.new_context(viewport=viewport, offline=True, reduced_motion="reduce") as context:
        tab = context.new_page()
        tab.set_default_timeout(PATIENCE)

        def requested(request):
            if not request.url.startswith(("file:", "data:", "blob:")):
                faults.append(("outside request", request.url))

        tab.on("request", requested)
        tab.on("requestfailed", lambda request: faults.append(("failed request", request.url)))
        tab.on("pageerror", lambda error: faults.append(("script error", error.message)))
        tab.on("console", lambda e: e.type == "error" and faults.append(("console", e.text)))
        tab.goto(page.as_uri())
        yield tab, faults


@cache
def anchors(page):
    soup = BeautifulSoup(page.read_text(encoding="utf-8"), "html.parser")
    return {"", *(element["id"] for element in soup.select("[id]"))}


def broken_links(tab):
    for link in set(tab.evaluate("[...document.links].map(link => link.href)")):
        address, fragment = urldefrag(link)
        if address.startswith("file:"):
            target = Path(url2pathname(urlsplit(address).path))
            if not target.is_file():
                yield "broken link", link
            elif fragment and unquote(fragment) not in anchors(target):
                yield "broken anchor", link


def serious_findings(tab, rules=None):
    # Preloading would fetch the style sheets again, which file:// forbids.
    options = {"resultTypes": ["violations"], "preload": False, "selectors": False}
    options |= {"runOnly": rules} if rules else {}
    script = "async ([context, options]) => (await axe.run(context, options)).violations"
    return [
        (f"axe {violation['id']}", node["html"][:150])
        for violation in tab.evaluate(script, [OUR_CONTENT, options])
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]


def stuck_sliders(tab):
    for figure in tab.locator(".movable-figure").all():
        slider, picture = figure.locator("input[type=range]"), figure.locator("img")
        slider.press("Home")
        seen = [picture.get_attribute("src")]
        for key in ("ArrowRight", "End"):
            slider.press(key)
            seen.append(picture.get_attribute("src"))
        if seen[0] in seen[1:]:
            yield "stuck slider", slider.get_attribute("aria-label")


def faults_of(browser, page):
    with visit(browser, page) as (tab, faults):
        tab.add_style_tag(content=STILL)
        tab.evaluate(SETTLE)
        faults += [("raw markup", text) for text in tab.evaluate(RAW_MARKUP)]
        faults += [("no alt text", image) for image in tab.evaluate(IMAGES_WITHOUT_ALT)]
        tab.evaluate(THIN_OUT)
        faults += [*broken_links(tab), *stuck_sliders(tab)]
        tab.add_script_tag(content=Axe().axe_script)
        for viewport, theme, rules in ((DESKTOP, "light", None), (PHONE, "dark", RULES_OF_LOOK)):
            tab.set_viewport_size(viewport)
            tab.evaluate("theme => document.documentElement.dataset.theme = theme", theme)
            tab.evaluate(SETTLE)
            if overhang := tab.evaluate(OVERHANG):
                faults.append((f"sideways scroll at {viewport['width']}", overhang))
            faults += [(f"{kind}, {theme}", html) for kind, html in serious_findings(tab, rules)]
    return faults


@pytest.mark.parametrize("name", PAGES)
def test_the_page_has_no_fault(browser, site, name):
    faults = faults_of(browser, site / f"{name}.html")
    assert not faults, "\n".join(f"{kind}: {detail}" for kind, detail in faults)


def test_the_phone_menu_opens_and_leads_to_a_chapter(browser, site):
    with visit(browser, site / "chapters/welcome.html", PHONE) as (tab, faults):
        tab.locator(".primary-toggle:visible").click()
        chapter = tab.locator("dialog").get_by_role("link", name="1. Goal and setting")
        expect(chapter).to_be_in_viewport(timeout=PATIENCE)
        chapter.click()
        expect(tab.locator("article h1")).to_contain_text("Goal and setting", timeout=PATIENCE)
    assert not faults


def test_search_finds_a_term_from_disk(browser, site):
    with visit(browser, site / "chapters/welcome.html") as (tab, faults):
        tab.locator(".search-button__button:visible").click()
        tab.locator("input[type=search]:visible").fill("coalition")
        tab.keyboard.press("Enter")
        tab.wait_for_url("**/search.html?q=coalition")
        tab.locator("#search-results a", has_text="11. Shapley values").first.click()
        expect(tab.locator("article h1")).to_contain_text("Shapley values", timeout=PATIENCE)
    assert not faults


FAULTY = """<!doctype html><html lang="en"><title>Faulty</title>
<style>[data-theme=light] .pale {color: #eee} [data-theme=dark] .dim {color: #eee}</style>
<article>
<p class="pale">Too pale by day.</p><p class="dim">Too pale by night.</p>
<p>Raw \\beta and a raw {term}<code>role</code>.</p>
<mjx-container><span data-mjx-error="Missing brace">x^{</span></mjx-container>
<a href="absent.html">No page</a> <a href="#absent">No anchor</a>
<img src="absent.png" alt="absent.png"><img src="OUTSIDE" alt="From a server."><button></button>
<div style="width: 2000px">Wide</div>
<div class="movable-figure"><img src="data:," alt="Still."><input type="range" aria-label="t"></div>
<script>absent()</script>
</article></html>"""


def test_every_detector_fires_on_a_faulty_page(browser, tmp_path):
    page = tmp_path / "faulty.html"
    with socket.create_server(("127.0.0.1", 0)) as own_server:
        outside = f"http://127.0.0.1:{own_server.getsockname()[1]}/dot.png"
        page.write_text(FAULTY.replace("OUTSIDE", outside), encoding="utf-8")
        faults = faults_of(browser, page)
    assert {kind for kind, _ in faults} >= {
        "outside request",
        "failed request",
        "script error",
        "console",
        "broken link",
        "broken anchor",
        "no alt text",
        "stuck slider",
        "sideways scroll at 1400",
        "sideways scroll at 390",
        "axe button-name, light",
        "axe color-contrast, light",
        "axe color-contrast, dark",
    }
    assert {text for kind, text in faults if kind == "raw markup"} == {"\\beta", "{term}", "x^{"}
