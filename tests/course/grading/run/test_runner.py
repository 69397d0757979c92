"""What hangs, dies or floods costs only what depends on it, with or without isolation."""

import contextlib
import tempfile

import psutil
import pytest

from course.grading import limits
from course.grading.run.launch import launcher
from course.grading.run.session import Launcher

PDP = "def pdp_curve(predict, X, feature, grid):\n    "
LAST = "check-fanning_curves"
FATAL = {
    "loop": ("while True: pass", "ran for more than"),
    "sleep": ("__import__('time').sleep(600)", "ran for more than"),
    "os._exit": ("__import__('os')._exit(1)", "ended its Python process"),
    "memory": ("hog = np.ones(10**13)", "MB of memory"),
    "large file": ("open('big', 'wb').write(bytes(70 * 2**20))", "wrote more than"),
    "many files": ("[open(f'f{k}', 'w').close() for k in range(1100)]", "wrote more than"),
}
SURVIVABLE = {
    "input": ("name = input()", "EOFError"),
    "exit": ("exit()", "SystemExit"),
    "interrupt": ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    "flood": ("print('x' * 200_000_000)", "printed too much"),
}
RIGHT_ANSWERS_MAY = {
    "warn": "import warnings, sys; warnings.warn('careful'); print('x', file=sys.stderr)",
    "n_jobs": """
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score
cross_val_score(RandomForestClassifier(2, n_jobs=-1), demo.X_test, demo.y_test, cv=2, n_jobs=2)""",
    "threads": """
import concurrent.futures, threading
together = threading.Barrier(32)
list(concurrent.futures.ThreadPoolExecutor(32).map(lambda _: together.wait(), range(32)))""",
    "ThreadPool": """
from multiprocessing.pool import ThreadPool
with ThreadPool(2) as pool: assert pool.map(abs, [-1, -2]) == [1, 2]""",
    "asyncio": """
import asyncio
async def one():
    await asyncio.sleep(0.001)
    return await asyncio.to_thread(int, "1")
assert asyncio.run(one()) == 1
two = await one() + 1
assert two == 2
await one()""",
    "tqdm": """
import tqdm.auto
from tqdm.notebook import tqdm as bar
list(tqdm.tqdm(range(3))), list(tqdm.auto.trange(3)), list(bar(range(3)))""",
    "plots": """
demo.X_test.plot(title=r"$\\beta$"); plt.tight_layout(); plt.savefig("a.png"); plt.show()
display(demo.X_test.describe().style)""",
    "lazy imports": """
import scipy.integrate, scipy.signal, sklearn.neural_network, sklearn.cluster, sklearn.datasets
sklearn.cluster.KMeans(2).fit(sklearn.datasets.load_iris().data)""",
    "own files": """
import os, tempfile
os.makedirs("out/deep"); demo.X_test.to_csv("out/x.csv"); pd.read_csv("out/x.csv")
with tempfile.TemporaryDirectory() as folder: np.save(folder + "/a", [1])""",
}


def lost(result):
    return {q.name: q.outcome for q in result.questions if not q.written and q.outcome != "right"}


@pytest.mark.parametrize("kind", FATAL | SURVIVABLE)
def test_a_scratch_statement_costs_nothing(graded, notebook, kind):
    code, note = (FATAL | SURVIVABLE)[kind]
    nb = notebook().set("answer-fanning_curves", f"{code}\nfanning_curves = 'c'")
    result, _ = graded(nb, seconds=0.5 if "ran for" in note else 3)
    assert not lost(result) and len(result.notes) == 1 and note in result.notes[0]


@pytest.mark.parametrize("kind", [*FATAL, "huge result"])
def test_a_fatal_answer_costs_only_itself(graded, notebook, kind):
    code, hint = FATAL.get(kind, ("return 'x' * 2**24", "a result of more than"))
    nb = notebook().set("answer-pdp_curve", PDP + code)
    result, _ = graded(nb, seconds=0.5 if "ran for" in hint else 3)
    assert lost(result) == {"pdp_curve": "stopped"}
    assert hint in result.questions[3].hint and "pdp_curve" in result.flags[0]


def test_memory_that_is_kept_is_blamed_on_its_own_statement(graded, notebook, monkeypatch):
    monkeypatch.setattr(limits, "MEMORY_BYTES", 400 * limits.MB)
    nb = notebook().add("hog = np.ones(50_000_000)", after="given-1")
    result, _ = graded(nb.bytes())
    assert not lost(result) and "cell 5 used more than" in result.notes[0]


@pytest.mark.parametrize("kind", RIGHT_ANSWERS_MAY)
def test_ordinary_code_runs(graded, notebook, kind):
    nb = notebook().add(RIGHT_ANSWERS_MAY[kind], after=LAST)
    result, _ = graded(nb, limits.SECONDS)
    assert (lost(result), result.notes) == ({}, [])


def test_unseeded_generators_repeat(graded, notebook):
    draws = "np.random.default_rng().random(), np.random.rand(), random.random(), hash('a')"
    nb = notebook().add(f"import random\nraise ValueError({draws})", after=LAST)
    first, second = (graded(nb.bytes())[0].notes for _ in range(2))
    assert first == second and "ValueError: (0." in first[0]


class KillsOnce(Launcher):
    """Ends one of its own processes from outside, as a system short of memory would."""

    def __init__(self, real, before):
        self.real, self.before = real, before

    def start(self):
        session = self.real.start()
        request = session.request

        def killing(message, seconds):
            if self.before and self.before in message:
                self.before = None
                session._process.kill()
            return request(message, seconds)

        session.request = killing
        return session

    def close(self):
        pass


@pytest.mark.parametrize("before", ["def ice_curves", '"name":"fanning_curves"'])
def test_a_process_killed_from_outside_costs_nothing(graded, processes, notebook, before):
    killer = KillsOnce(processes, before)
    result, _ = graded(notebook(), launcher=killer)
    assert (killer.before, lost(result), result.notes) == (None, {}, [])


def test_plain_kernels_give_the_same_result(
    root, graded, processes, notebook, tmp_path, monkeypatch
):
    (deep := tmp_path / ("long" * 30)).mkdir()  # too long a path for a socket
    monkeypatch.setattr(tempfile, "tempdir", str(deep))
    nb = notebook().set("answer-pdp_curve", f"{PDP}__import__('os')._exit(1)")
    nb.add("%pip install made-up-library\nwhile True: pass\ninput()\nexit()\nprint('x' * 10**7)")
    nb.add(RIGHT_ANSWERS_MAY["tqdm"]).add(RIGHT_ANSWERS_MAY["asyncio"]).set(
        "answer-fanning_curves", "%time fanning_curves = 'c'"
    )
    before = set(psutil.Process().children())
    with contextlib.closing(launcher(False, root, [])) as kernels:
        plain, usual = (
            graded(nb, 1.5, launcher=started).result for started in (kernels, processes)
        )
    assert plain == usual
    assert lost(plain) == {"pdp_curve": "stopped"} and len(plain.notes) == 5
    assert set(psutil.Process().children()) <= before
