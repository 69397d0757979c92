"""`course lab` and `course review`, used through a real browser."""

import base64
import contextlib
import csv
import io
import re
import subprocess
import sys

from PIL import Image
from playwright.sync_api import expect

expect.set_options(timeout=60_000)


@contextlib.contextmanager
def served(browser, *arguments):
    """A tab on the server that the command starts. Requests to anywhere else are dropped."""
    command = [sys.executable, "-m", "course", *map(str, arguments), "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            addresses = (re.search(r"http://127\.0\.0\.1\S+", line) for line in server.stderr)
            address = next(filter(None, addresses))[0]
            tab = browser.new_page(viewport={"width": 1200, "height": 2000})
            tab.set_default_timeout(60_000)
            tab.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
            yield tab, address
            tab.close()
        finally:
            server.terminate()
            server.communicate()


def test_a_student_sees_the_self_check_in_jupyterlab(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTERLAB_WORKSPACES_DIR", str(tmp_path / "workspaces"))
    with served(browser, "lab", tmp_path / "work") as (tab, address):
        tab.goto(address.replace("/lab?", "/lab/tree/ice-by-hand/ice-by-hand.ipynb?"))
        expect(tab.get_by_text("| Idle")).to_be_visible()
        tab.locator(".cm-content", has_text="ice_points_practice = ...").click()
        tab.keyboard.press("Control+a")
        tab.keyboard.insert_text("ice_points_practice = [-3.708, -2.048, -0.388, 1.272, 2.932]")
        tab.get_by_role("menuitem", name="Run", exact=True).click()
        tab.locator(".lm-Menu-itemLabel").get_by_text("Run All Cells", exact=True).click()
        expect(tab.get_by_text("Your curve stays in log odds")).to_be_visible()


def test_a_mark_entered_in_formgrader_reaches_the_export_and_the_feedback(
    browser, tmp_path, notebook, grade
):
    work = notebook().set("answer-flat_pdp", "![My sketch](attachment:image.png)")
    Image.new("RGB", (40, 30)).save(picture := io.BytesIO(), "png")
    pasted = {"image/png": base64.b64encode(picture.getvalue()).decode()}
    work.cell("answer-flat_pdp")["attachments"] = {"image.png": pasted}
    work.save(tmp_path / "moodle" / "Made Up_71_assignsubmission_file" / "work.ipynb")
    out = tmp_path / "my%20results"
    (row,) = grade(tmp_path / "moodle", out)
    assert row["total"] == ""

    with served(browser, "review", out) as (tab, address):
        tab.goto(address)
        tab.get_by_role("link", name="ice-by-hand").click()
        tab.locator("td").get_by_role("link", name="ice-by-hand").click()
        tab.get_by_text("Submission #1").click()
        expect(tab.locator("#check-ice_points")).to_have_attribute("placeholder", "2")
        tab.wait_for_load_state("networkidle")
        expect(tab.get_by_alt_text("A picture by the student")).to_have_js_property(
            "naturalWidth", 40
        )
        for field, text in (("", "2"), ("-comment", "Name a <model>.")):
            with tab.expect_response(lambda response: response.request.method == "PUT"):
                tab.locator(f"#answer-flat_pdp{field}").fill(text)
                tab.locator(f"#answer-flat_pdp{field}").blur()
        tab.goto((out / row["feedback"]).as_uri())
        expect(tab.get_by_alt_text("Picture 1 of your answer")).to_have_js_property(
            "naturalWidth", 40
        )

    with (out / "exports" / "ice-by-hand-moodle.csv").open(encoding="utf-8-sig") as table:
        (exported,) = csv.DictReader(table)
    assert (exported["Identifier"], exported["Grade"]) == ("Participant 71", "14")
    assert "Name a &lt;model&gt;." in (out / row["feedback"]).read_text(encoding="utf-8")
