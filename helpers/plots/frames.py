"""Turn a run of figures into pictures that differ only where their data differ."""

from collections.abc import Sequence
from io import BytesIO

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

DOTS_PER_INCH = 150
COLORS = 128


def hold_steady(figures: Sequence[Figure], model: Figure) -> None:
    """Give each panel limits that suit every figure, and the place that it has in ``model``."""
    shapes = {(len(figure.axes), *figure.get_size_inches()) for figure in figures}
    if len(shapes) > 1:
        raise ValueError(
            "draw made figures of different sizes, or with different numbers of panels. "
            "Give plt.subplots the same arguments for every value."
        )
    panels = list(zip(*(figure.axes for figure in figures), strict=True))
    for versions in panels:
        xlim = _widest([ax.get_xlim() for ax in versions])
        ylim = _widest([ax.get_ylim() for ax in versions])
        for ax in versions:
            ax.set(xlim=xlim, ylim=ylim)
    model.draw_without_rendering()
    for figure in figures:
        figure.set_layout_engine("none")
    for versions, placed in zip(panels, model.axes, strict=True):
        position = placed.get_position()
        for ax in versions:
            ax.set_position(position)


def as_png(figure: Figure) -> bytes:
    """Render a figure with few colours, which makes the file about a third of the size."""
    figure.set_dpi(DOTS_PER_INCH)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
    picture = picture.quantize(COLORS, method=Image.Quantize.FASTOCTREE)
    # Merging colours leaves the ground a shade off white, which would show against the page.
    picture.putpalette([255 if level > 250 else level for level in picture.getpalette() or []])
    file = BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()


def _widest(limits: list[tuple[float, float]]) -> tuple[float, float]:
    low, high = float(np.min(limits)), float(np.max(limits))
    reversed_axis = limits[0][0] > limits[0][1]
    return (high, low) if reversed_axis else (low, high)
