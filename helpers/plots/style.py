"""The look that all the book's figures share."""

import re
from collections.abc import Hashable
from zlib import crc32

# Okabe and Ito's colours for colour-blind readers, less the yellow, which is faint on white.
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
INK = "#22272E"
GREY = "#6B7280"
FAINT = "#E5E7EB"


def feature_color(name: Hashable) -> str:
    """Return a feature's colour, which depends only on its name and so is the same everywhere.

    ``x1`` has ``PALETTE[0]``, ``x2`` has ``PALETTE[1]``, and so on. The palette has six colours,
    so two features may share one.

    >>> helpers.feature_color("x2") == helpers.PALETTE[1]
    True
    """
    numbered = re.fullmatch(r"x(\d+)", str(name))
    position = int(numbered[1]) - 1 if numbered else crc32(str(name).encode())
    return PALETTE[position % len(PALETTE)]


def use_style() -> None:
    """Give every later figure the book's size, colours and type, on a white background.

    >>> import matplotlib.pyplot as plt
    >>> helpers.use_style()
    >>> plt.rcParams["figure.figsize"]
    [6.4, 3.6]
    """
    import matplotlib.pyplot as plt

    # A notebook's backend sets some of these itself when it loads, so load it first.
    plt.get_backend()
    plt.rcParams.update(
        {
            "figure.figsize": (6.4, 3.6),
            "figure.dpi": 150,
            "figure.constrained_layout.use": True,
            "figure.facecolor": "white",
            "savefig.facecolor": "white",
            "savefig.transparent": False,
            "font.size": 12,
            "text.color": INK,
            "axes.facecolor": "white",
            "axes.edgecolor": GREY,
            "axes.labelcolor": INK,
            "axes.titlesize": 12,
            "axes.titleweight": "bold",
            "axes.titlelocation": "left",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.axisbelow": True,
            "axes.prop_cycle": plt.cycler(color=PALETTE),
            "grid.color": FAINT,
            "lines.linewidth": 2,
            "legend.frameon": False,
            "legend.fontsize": 11,
            "xtick.color": GREY,
            "ytick.color": GREY,
            "xtick.labelcolor": INK,
            "ytick.labelcolor": INK,
            "xtick.labelsize": 11,
            "ytick.labelsize": 11,
        }
    )
