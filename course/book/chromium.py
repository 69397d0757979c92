"""Find a Chromium browser on this computer."""

import os
import shutil

from course.errors import CourseError

PLACES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "chrome",
    "microsoft-edge",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    r"%ProgramFiles%\Google\Chrome\Application\chrome.exe",
    r"%LocalAppData%\Google\Chrome\Application\chrome.exe",
    r"%ProgramFiles(x86)%\Microsoft\Edge\Application\msedge.exe",
)


def find_chromium() -> str:
    for place in PLACES:
        if program := shutil.which(os.path.expandvars(place)):
            return program
    raise CourseError(
        "This needs Chromium, Google Chrome or Microsoft Edge, and none was found. "
        "Install one, or put its folder on the PATH."
    )
