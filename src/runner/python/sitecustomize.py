"""The plain way. Python loads this by itself, and then runs the student's program as usual."""

import os
import sys


def prepare() -> None:
    loaded = set(sys.modules)
    import labcheck_pins

    labcheck_pins.pin()
    if "LABCHECK_MAY_WAIT" in os.environ:
        labcheck_pins.pin_waits()
    labcheck_pins.begin()
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]

    # The student's own `signal.py` must be found, and not the library's that the pins have loaded.
    own = {
        name.removesuffix(".py")
        for name in os.listdir()
        if name.endswith(".py") or os.path.isfile(f"{name}/__init__.py")
    }
    own.discard(os.path.basename(sys.argv[0]).removesuffix(".py"))
    for name in set(sys.modules) - loaded:
        if name.partition(".")[0] in own:
            del sys.modules[name]

    # As when it is started in its own folder, whose path is new each time.
    if os.path.dirname(sys.argv[0]) == os.getcwd():
        sys.argv[0] = os.path.basename(sys.argv[0])

    # An IDE also looks for modules in the project's folders above the program's.
    folder, top = os.getcwd(), os.environ["HOME"]
    while folder.startswith(top + os.sep):
        folder = os.path.dirname(folder)
        sys.path.append(folder)
    os.write(2, b"\1labcheck started\n")


prepare()
