"""Start a Jupyter server that knows this course, and end it when we end."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from course.errors import CourseError
from course.home import course_variables, use_own_programs


@contextlib.contextmanager
def running_server(
    module: str, root: Path, folder: Path, options: list[str]
) -> Iterator[subprocess.Popen[bytes]]:
    use_own_programs()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server goes with us
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    server = subprocess.Popen(
        [
            sys.executable,
            "-m",
            module,
            "-y",
            "--log-level=WARN",
            *options,
            *["--allow-root"] * as_root,
        ],
        cwd=folder,
        env={**os.environ, **course_variables(root), "COURSE_ROOT": str(root)},
    )
    try:
        yield server
    except KeyboardInterrupt:
        return
    finally:
        server.terminate()
        server.wait()
    if server.returncode:
        raise CourseError("Jupyter stopped with an error; its own message is above.")
