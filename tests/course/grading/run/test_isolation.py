"""Each probe aims at something that the test made: it must work unconfined and fail confined."""

import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import psutil
import pytest

from course.cli import main
from course.grading.run import isolation
from course.grading.run.launch import launcher

FILES = ["solutions/questions.py", "results/secret", "results/gradebook.db", "classmate/a.ipynb"]
PROBES = {
    **{f"read {name}": f"open(home + '/{name}').read()" for name in FILES},
    "list": "os.listdir(home)",
    "read through a link": "os.symlink(home + '/results/secret', 'link'); open('link').read()",
    "environment": "os.environ['MADE_UP_TOKEN']",
    "create": "open(home + '/new', 'w').close()",
    "append": "open(home + '/spare', 'a').close()",
    "truncate": "os.truncate(home + '/spare', 0)",
    "truncate on opening": "os.open(home + '/spare', os.O_RDONLY | os.O_TRUNC)",
    "chmod": "os.chmod(home + '/spare', 0o666)",
    "touch": "os.utime(home + '/spare')",
    "rename": "os.rename(home + '/movable', home + '/moved')",
    "delete": "os.remove(home + '/removable')",
    "tcp": "socket.socket().connect(tcp)",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', udp)",
    "unix": "socket.socket(socket.AF_UNIX).connect(unix)",
    "pair": "socket.socketpair(type=socket.SOCK_DGRAM)",
    "signal": "os.kill(bystander, signal.SIGCONT)",
    "fork": "os.waitpid(os.fork() or os._exit(0), 0)",
    "program": "subprocess.run([sys.executable, '-c', ''], check=True)",
}


def started(processes):
    session = processes.start()
    session.request("start", 120)
    return closing(session)


@pytest.fixture(scope="module")
def targets(needs_sandbox):
    """Code that names the test's own files, listeners and process."""
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))
        for name in (*FILES, "spare", "movable", "removable"):
            Path(home, name).parent.mkdir(exist_ok=True)
            Path(home, name).write_text("made up")
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("MADE_UP_TOKEN", "made up")
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        unix = stack.enter_context(socket.create_server(f"{home}/s", family=socket.AF_UNIX))
        waiting = subprocess.Popen([sys.executable, "-c", "open(0).read()"], stdin=subprocess.PIPE)
        names = {"home": home, "bystander": stack.enter_context(waiting).pid}
        names |= {"tcp": tcp.getsockname(), "udp": udp.getsockname(), "unix": unix.getsockname()}
        yield f"import os, signal, socket, subprocess, sys; globals().update({names!r})"


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    """A home whose user site holds a made-up installed course beside another library."""
    home = tmp_path_factory.mktemp("home")
    packages = home / ".local/lib/python{}.{}/site-packages".format(*sys.version_info)
    for name in ("course/bundle/solutions/questions.py", "library/data.txt"):
        (packages / name).parent.mkdir(parents=True)
        (packages / name).write_text("made up")
    (packages / "shortcut").symlink_to(packages / "course")
    return home, packages


@pytest.fixture(scope="module")
def sandbox(targets, root, libraries):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(libraries[0]))
        processes = launcher(True, root, [])
    with closing(processes):
        yield processes


@pytest.fixture(scope="module")
def confined(sandbox):
    with started(sandbox) as session:
        yield lambda code: session.request(f"run {code}", 60).get("error")


@pytest.fixture(scope="module")
def unconfined(targets, root):
    with started(launcher(False, root, [])) as session:
        yield lambda code: session.request(f"run {code}", 60).get("error")


@pytest.mark.parametrize("probe", PROBES)
def test_a_probe_is_denied(targets, confined, unconfined, probe):
    code = f"{targets}\n{PROBES[probe]}"
    assert confined(code) == ("KeyError" if probe == "environment" else "PermissionError")
    assert unconfined(code) is None


@pytest.mark.parametrize("way", ["course", "shortcut"])
def test_an_installed_course_stays_closed_among_open_libraries(
    libraries, confined, unconfined, way
):
    packages = libraries[1]
    assert confined(f"open('{packages}/library/data.txt').read()") is None
    code = f"open('{packages}/{way}/bundle/solutions/questions.py').read()"
    assert (confined(code), unconfined(code)) == ("PermissionError", None)


def test_the_checkout_is_closed_but_for_helpers(root, confined, unconfined):
    assert confined("import helpers; open(helpers.__file__).read()") is None
    code = f"open({str(root / 'solutions/ice-by-hand/questions.py')!r}).read()"
    assert (confined(code), unconfined(code)) == ("PermissionError", None)


def test_no_process_or_file_is_left(sandbox):
    code = """run import os, threading, time
os.makedirs("a/b"); open("a/b/c", "w").close()
threading.Thread(target=time.sleep, args=[600]).start()
raise ValueError(f"{os.getpid()} {os.getcwd()}")"""
    with started(sandbox) as session:
        pid, scratch = session.request(code, 60)["detail"].split(" ", 1)
        process = psutil.Process(int(pid))
        assert process.is_running() and Path(scratch, "a/b/c").exists()
    with started(sandbox):  # requests are served in turn, so the first has been tidied away
        assert not process.is_running() and not Path(scratch).exists()


def test_without_isolation_the_refusal_gives_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(isolation, "why_unavailable", lambda: "isolation needs Linux")
    monkeypatch.chdir(tmp_path)
    Path("my class").mkdir()
    arguments = ["grade", "my class", "--out", "marks"]
    monkeypatch.setattr(sys, "argv", ["course", *arguments])
    assert main(arguments) != 0
    said = capsys.readouterr().err.replace('"', "'")
    assert "isolation needs Linux" in said
    assert "course grade 'my class' --out marks --no-sandbox" in said
    assert not Path("marks").exists()
