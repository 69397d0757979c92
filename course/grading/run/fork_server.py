"""Import the libraries once, then fork a confined copy for each submission.

A fork inherits memory, so this process is a program of its own: it never holds a solution, the
secret or any student's work. Those go straight to the fork, over a socket of its own.
"""

import ctypes
import gc
import importlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from course.grading.run.isolation import Confinement
from course.grading.run.session import STUDENT_ENVIRONMENT

_PRELOADED = """
    matplotlib.pyplot matplotlib.backends.backend_agg scipy.special scipy.stats sklearn.datasets
    sklearn.decomposition sklearn.ensemble sklearn.feature_selection sklearn.inspection
    sklearn.linear_model sklearn.metrics sklearn.model_selection sklearn.pipeline py_landlock
    pyseccomp resource helpers.selfcheck.session course.grading.run.student_side
"""
_PR_SET_PDEATHSIG = 1


def main(control: socket.socket, private: list[Path]) -> None:
    os.umask(0o077)
    confinement = Confinement(_warm_up(), private)
    scratches: dict[int, Path] = {}
    try:
        while True:
            message, descriptors, _, _ = socket.recv_fds(control, 64, 1)
            if not message:  # the grader has ended, by choice or not
                break
            if descriptors:
                scratch = Path(tempfile.mkdtemp(prefix="course-scratch-"))
                if (pid := os.fork()) == 0:
                    _be_the_student(descriptors[0], scratch, confinement)
                os.close(descriptors[0])
                scratches[pid] = scratch
                control.send(b"%d %s" % (pid, os.fsencode(scratch)))
            else:
                _end(int(message), scratches.pop(int(message)))
    finally:
        for pid, scratch in scratches.items():
            _end(pid, scratch)


def _warm_up() -> Path:
    """Do once what every notebook does first. Returns the folder of `helpers`."""
    gc.disable()
    for module in _PRELOADED.split():
        importlib.import_module(module)
    from IPython.core.interactiveshell import InteractiveShell
    from matplotlib.figure import Figure
    from traitlets.config import Config

    import helpers

    with tempfile.TemporaryDirectory() as profile:
        config = Config(HistoryManager={"enabled": False})
        InteractiveShell.instance(config=config, ipython_dir=profile)
    for name in helpers.__all__:
        getattr(helpers, name)
    helpers.demo_pipeline().fit(*helpers.late_orders())
    Figure().subplots().plot([0, 1])
    gc.freeze()  # or each fork's first collection would copy every page
    gc.enable()
    return Path(helpers.__file__).parent


def _be_the_student(channel: int, scratch: Path, confinement: Confinement) -> None:
    from course.grading.run.student_side import serve

    try:
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        os.dup2(channel, 3)
        os.closerange(4, os.sysconf("SC_OPEN_MAX"))
        os.chdir(scratch)
        os.environ.clear()
        os.environ.update(STUDENT_ENVIRONMENT, HOME=str(scratch), TMPDIR=str(scratch))
        tempfile.tempdir = None
        sys.argv[1:] = []
        sys.path.insert(0, str(scratch))
        confinement.apply(scratch)
        os.dup2(1, 2)  # from here on, errors go nowhere, like output
        with open(3, "rb") as requests, open(3, "wb", closefd=False) as replies:
            while size := requests.readline():
                replies.write(serve(requests.read(int(size)).decode()).encode() + b"\n")
                replies.flush()
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(0)


def _end(pid: int, scratch: Path) -> None:
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    try:
        scratch.rmdir()
    except OSError:  # rm copes with any depth of folders, which shutil does not
        subprocess.run(["rm", "-rf", "--", scratch], check=False)


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])), [Path(path) for path in sys.argv[2:]])
    os._exit(0)  # unloading the libraries one by one would only keep the grader waiting
