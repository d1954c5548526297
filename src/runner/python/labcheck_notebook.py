"""What a notebook finds in Jupyter and Colab. `ipython.rs` writes calls of the `labcheck_` names."""

from __future__ import annotations

import importlib
import io
import os
import sys
from types import ModuleType, SimpleNamespace

held_back = sys.stdout


def nothing(*_args: object, **_named: object) -> None:
    pass


def display(*shown: object, **_how: object) -> None:
    """A figure is a plot, and a picture is None. Neither is printed."""
    for value in shown:
        if value is not None and not hasattr(value, "savefig"):
            print(value)


def as_text(data: object = None, **_how: object) -> object:
    return data


def capture(starts: bool) -> None:
    global held_back
    if starts:
        held_back, sys.stdout = sys.stdout, io.StringIO()
    else:
        sys.stdout = held_back


def write(name: str, mode: str, text: str) -> None:
    with open(name, mode, encoding="utf-8") as file:
        file.write(text)
    importlib.invalidate_caches()


def upload(*_args: object, **_named: object) -> dict[str, bytes]:
    """As if the user had chosen all of the data in the working folder."""
    chosen = {}
    for name in sorted(filter(os.path.isfile, os.listdir())):
        if not name.endswith((".py", ".ipynb")) and not name.startswith("labcheck-"):
            with open(name, "rb") as file:
                chosen[name] = file.read()
    return chosen


def provide(name: str, **members: object) -> ModuleType:
    module = sys.modules.setdefault(name, ModuleType(name))
    vars(module).update(members)
    return module


def install() -> None:
    magics = dict.fromkeys(["run_line_magic", "run_cell_magic", "magic", "system"], nothing)
    shell = SimpleNamespace(**magics)
    provide(
        "builtins",
        display=display,
        get_ipython=lambda: shell,
        labcheck_capture=capture,
        labcheck_write=write,
    )
    texts = dict.fromkeys(["Markdown", "HTML", "Latex", "Math"], as_text)
    shown = provide("IPython.display", display=display, Image=nothing, clear_output=nothing, **texts)
    # Matplotlib and pandas ask these two whether they are in a notebook, and must hear that they are not.
    provide("IPython", display=shown, get_ipython=nothing, version_info=(8, 24))
    colab = provide(
        "google.colab",
        drive=provide("google.colab.drive", mount=nothing, flush_and_unmount=nothing),
        files=provide("google.colab.files", upload=upload, download=nothing),
        output=provide("google.colab.output", clear=nothing),
    )
    provide("google", colab=colab)
