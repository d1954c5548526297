"""Lets a test start the student's file as a command, as in `getoutput("./wc.py")`."""

from __future__ import annotations

import ast
import os
import re
import shlex
import shutil
import subprocess
import sys
from typing import Any

from labcheck_modules import Modules
from labcheck_pins import replace

# A Python file's path, where a shell expects a command.
COMMAND = re.compile(r"(^\s*|[|;&(]\s*)([\w./-]*/[\w-]+\.py)(?![\w.])")


def offer(modules: Modules) -> None:
    texts = [it.value for it in ast.walk(modules.trees[0]) if isinstance(it, ast.Constant)]
    words = " ".join(text for text in texts if isinstance(text, str))
    named = set(re.findall(r"[\w-]+\.py\b", words))
    if named and modules.own:
        copy_misnamed(named, modules)
        start_with_python()


def copy_misnamed(named: set[str], modules: Modules) -> None:
    """A module that is imported needs no guess, since it is found by what it defines."""
    absent = [name for name in named if not os.path.exists(name)]
    main = os.path.basename(modules.own[0])
    is_imported = any(name[:-3] in modules.wanted for name in [main, *absent])
    if len(absent) == 1 and main not in named and not is_imported:
        shutil.copyfile(modules.own[0], absent[0])


def with_python(command: Any, is_for_shell: bool) -> Any:
    if is_for_shell and isinstance(command, str):
        python = shlex.quote(sys.executable)
        return COMMAND.sub(lambda found: f"{found[1]}{python} {found[2]}", command)
    words = [command] if isinstance(command, (str, os.PathLike)) else command
    is_python = isinstance(words, (list, tuple)) and words and str(words[0]).endswith(".py")
    return [sys.executable, *words] if is_python and not is_for_shell else command


def start_with_python() -> None:
    """No file in the working folder may be executed, and an upload seldom keeps that right."""
    start, system = subprocess.Popen.__init__, os.system

    def begin(process: Any, args: Any, *more: Any, **named: Any) -> None:
        start(process, with_python(args, named.get("shell", False)), *more, **named)

    replace(subprocess.Popen, __init__=begin)
    replace(os, system=lambda command: system(with_python(command, True)))
