"""The look for ready-made methods catches honest use and accuses nobody else."""

import pytest

from helpers.selfcheck.syntax import calls_into, needed_by, statements_of


def found(*cells):
    return calls_into(needed_by("f", statements_of(cells)), ["coefficients", "shap"])


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("import helpers as h\ndef f(): return h.coefficients()", "coefficients"),
        ("from helpers import coefficients as c\ndef f(): return c()", "coefficients"),
        ("from helpers import *\ndef g(): coefficients()\ndef f(): g()", "coefficients"),
        ("%time import helpers\nf = helpers.coefficients", "coefficients"),
        ("def f():\n    import shap", "shap"),
        ("from shap import Explainer\ndef f(): return Explainer()", "shap"),
    ],
)
def test_use_is_found(code, name):
    assert found(code) == name


@pytest.mark.parametrize(
    "code",
    [
        "def f(coefficients):\n    shap = 1\n    return shap * coefficients",
        "def f():\n    'Like helpers.coefficients.'  # shap",
        "def coefficients(): pass\ndef f(): return coefficients()",
        "def f(fit): return fit.coefficients",
        "import numpy as np\ndef f(): return np.poly1d([1]).coefficients",
        "from helpers import coefficients, load_demo\ndef f(): load_demo()\ncoefficients()",
        "import helpers\ndef f(): helpers.coefficients()\ndef f(): return 1",
        "import helpers\nx = helpers.coefficients()\nf = lambda x: x",
    ],
)
def test_innocent_code_is_not_accused(code):
    assert found(code) is None
