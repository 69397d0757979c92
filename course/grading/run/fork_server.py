"""Import the libraries once, then fork a confined copy for each submission.

A fork inherits memory, so this process is a program of its own: it never holds a solution, the
secret or any student's work. Those go straight to the fork, over a socket of its own.
"""

import ctypes
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

from course.grading.run.isolation import Confinement
from course.grading.run.session import STUDENT_ENVIRONMENT
from course.grading.run.warm_up import Preload, warm_up
from course.home import helpers_folder

_PR_SET_PDEATHSIG = 1
_LIBRARY_FOLDERS = [Path(os.__file__).parent, Path(psutil.__file__).parent]


def main(control: socket.socket, preload: Preload, private: list[Path]) -> None:
    os.umask(0o077)
    warm_up(preload)
    own = [helpers_folder(), Path(os.environ["SELFCHECK_FOLDER"])]
    confinement = Confinement(own, private)
    scratches: dict[int, Path] = {}
    try:
        while True:
            message, descriptors, _, _ = socket.recv_fds(control, 64, 1)
            if not message:  # the grader has ended, by choice or not
                break
            if descriptors:
                scratch = Path(tempfile.mkdtemp(prefix="course-scratch-"))
                if (pid := os.fork()) == 0:
                    _be_the_student(descriptors[0], scratch, confinement, own)
                os.close(descriptors[0])
                scratches[pid] = scratch
                control.send(b"%d %s" % (pid, os.fsencode(scratch)))
            else:
                _end(int(message), scratches.pop(int(message)))
    finally:
        for pid, scratch in scratches.items():
            _end(pid, scratch)


def _be_the_student(channel: int, scratch: Path, confinement: Confinement, own: list[Path]) -> None:
    from course.grading.run.student_side import serve

    try:
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        os.dup2(channel, 3)
        os.closerange(4, os.sysconf("SC_OPEN_MAX"))
        os.chdir(scratch)
        kept = {**STUDENT_ENVIRONMENT, "SELFCHECK_FOLDER": os.environ["SELFCHECK_FOLDER"]}
        os.environ.clear()
        os.environ.update(kept, HOME=str(scratch), TMPDIR=str(scratch))
        tempfile.tempdir = None
        sys.argv[1:] = []
        sys.path.insert(0, str(scratch))
        confinement.apply(scratch)
        os.dup2(1, 2)  # from here on, errors go nowhere, like output
        with open(3, "rb") as requests, open(3, "wb", closefd=False) as replies:
            fault = _why_unreadable([*own, *_LIBRARY_FOLDERS])
            while size := requests.readline():
                message = requests.read(int(size)).decode()
                reply = json.dumps({"fault": fault}) if fault else serve(message)
                replies.write(reply.encode() + b"\n")
                replies.flush()
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(0)


def _why_unreadable(folders: list[Path]) -> str | None:
    """Landlock's rules do not hold on some shared file systems, which then stay closed."""
    for folder in folders:
        try:
            with os.scandir(folder) as entries:
                os.close(os.open(next(entry for entry in entries if entry.is_file()), os.O_RDONLY))
        except OSError as error:
            return (
                f"the sandbox cannot read {folder} ({error.strerror}). If that is a folder shared "
                "with Windows or macOS, copy the course and its environment to a Linux disk"
            )
    return None


def _end(pid: int, scratch: Path) -> None:
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    try:
        scratch.rmdir()
    except OSError:  # rm copes with any depth of folders, which shutil does not
        subprocess.run(["rm", "-rf", "--", scratch], check=False)


if __name__ == "__main__":
    main(
        socket.socket(fileno=int(sys.argv[1])),
        Preload(*json.loads(sys.argv[2])),
        [*map(Path, sys.argv[3:])],
    )
    os._exit(0)  # unloading the libraries one by one would only keep the grader waiting
