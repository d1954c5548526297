"""Loads the large packages that a program uses before its run begins. `packages.rs` names them."""

from __future__ import annotations

import importlib
import os
import sys


def load() -> None:
    fonts = os.environ.get("LABCHECK_FONTS")
    if fonts:
        import shutil

        # Matplotlib wants a folder that it can write, and takes seconds to list the fonts itself.
        cache = os.path.expanduser("~/.cache/matplotlib")
        os.makedirs(cache, exist_ok=True)
        for name in os.listdir(fonts):
            shutil.copyfile(os.path.join(fonts, name), os.path.join(cache, name))
        # Now, since labcheck's own folder may later be taken off the search path.
        importlib.import_module("labcheck_plots")
    for name in os.environ.get("LABCHECK_PACKAGES", "").split():
        importlib.import_module(name)
    if "matplotlib" in sys.modules:
        # A program may ask for the backend that has windows on its student's machine.
        setattr(sys.modules["matplotlib"], "use", lambda *_args, **_named: None)  # noqa: B010


def seed() -> None:
    """NumPy takes its seeds from the pinned `os.urandom`, but took this one when it was loaded."""
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()
