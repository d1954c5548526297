"""A backend for Matplotlib that needs no display. `grading/plots.rs` asks it for pictures."""

from __future__ import annotations

import atexit
import os
from typing import Any

from matplotlib import _pylab_helpers, backend_bases, figure  # type: ignore[import-not-found, unused-ignore]
from matplotlib.backends import backend_agg  # type: ignore[import-not-found, unused-ignore]

REQUEST = os.path.abspath("labcheck-plots")
MAX_PLOTS = 8
MAX_PIXELS = 900

FigureCanvas = backend_agg.FigureCanvasAgg
FigureManager = backend_bases.FigureManagerBase
true_save = figure.Figure.savefig
kept: list[Any] = []


def keep(drawn: Any) -> None:
    """A figure that is saved and then shown is one plot, as it last was."""
    if not os.path.exists(REQUEST) or not drawn.axes:
        return
    if drawn not in kept:
        kept.append(drawn)
    number = kept.index(drawn) + 1
    if number <= MAX_PLOTS:
        dots = min(100, MAX_PIXELS / max(drawn.get_size_inches()))
        true_save(drawn, f"{REQUEST}-{number}.png", dpi=dots, format="png")


def save(drawn: Any, *args: Any, **named: Any) -> None:
    true_save(drawn, *args, **named)
    keep(drawn)


def show(*_args: Any, **_named: Any) -> None:
    """As when the user has looked at each window and closed it."""
    for manager in _pylab_helpers.Gcf.get_all_fig_managers():
        keep(manager.canvas.figure)
    _pylab_helpers.Gcf.destroy_all()


setattr(figure.Figure, "savefig", save)  # noqa: B010
atexit.register(show)
