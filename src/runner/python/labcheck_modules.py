"""Imports a student's modules for a course's tests, as students write them.

A module runs one top-level statement at a time, so that `input()` or a crash there does not take
the definitions below with it. A module of another name is found by what it defines. A name that
the student lacks is imported as a `Placeholder`, and fails only the tests that use it.
"""

from __future__ import annotations

import ast
import builtins
import dis
import importlib.abc
import importlib.machinery
import importlib.util
import inspect
import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from types import CodeType, ModuleType
from typing import Any, NoReturn

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
# The one `__future__` import that still changes how a later statement is compiled.
LAZY_ANNOTATIONS = importlib.import_module("__future__").annotations.compiler_flag


class MissingName(BaseException):
    """Not an `Exception`, which a test might be expecting."""

    # The missing module's name, if either the student or the machine could be at fault.
    library = ""


class Placeholder:
    """While the suite is imported, whatever is made of it is a placeholder too."""

    def __init__(self, modules: Modules, error: Callable[[], MissingName]) -> None:
        self._modules, self._error = modules, error

    def __call__(self, *_args: object, **_named: object) -> Placeholder:
        if self._modules.is_collecting:
            return self
        raise self._error()

    def __getattr__(self, name: str) -> Placeholder:
        # The test libraries look for marks of their own on everything that a suite imports.
        if not self._modules.is_labs(sys._getframe(1).f_code.co_filename):
            raise AttributeError(name)
        return self()

    def __mro_entries__(self, _bases: object) -> tuple[type]:
        def fail(*_args: object, **_named: object) -> NoReturn:
            raise self._error()

        return (type("Missing", (), {"__new__": fail, "_lacks": self}),)


def parse(path: str) -> ast.Module:
    with open(path, "rb") as source:
        return ast.parse(source.read(), path)


def stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def imports(tree: ast.AST) -> Iterator[tuple[str, set[str]]]:
    """Each module that a file imports, with the names that it may want of it."""
    nodes = list(ast.walk(tree))
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names = {alias.name for alias in node.names}
            yield node.module, unbound(tree) if "*" in names else names
        for alias in node.names if isinstance(node, ast.Import) else []:
            uses = [use for use in nodes if isinstance(use, ast.Attribute)]
            known_as = (alias.asname or alias.name).rpartition(".")[2]
            yield alias.name, {use.attr for use in uses if last_name(use.value) == known_as}


def one_import_each(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """In `import a, b`, a missing `a` must not take `b` with it."""
    for node in body:
        if isinstance(node, ast.Import):
            yield from (ast.copy_location(ast.Import([alias]), node) for alias in node.names)
        else:
            yield node


def is_optional(node: ast.stmt) -> bool:
    """A suite that tries an import has its own answer to a missing name, unless that is to stop."""

    def stops(last: ast.stmt) -> bool:
        called = getattr(getattr(last, "value", None), "func", last)
        return isinstance(last, ast.Raise) or last_name(called) in ("exit", "quit", "fail")

    return isinstance(node, ast.Try) and not all(stops(it.body[-1]) for it in node.handlers)


def last_name(node: ast.AST) -> object:
    return getattr(node, "id", None) or getattr(node, "attr", None)


def bound(tree: ast.AST) -> set[str]:
    """Every name that is given a value anywhere in a file."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        names.update(getattr(node, field, None) or "" for field in ("name", "asname", "arg"))
    return {name.partition(".")[0] for name in names if isinstance(name, str)}


def unbound(tree: ast.AST) -> set[str]:
    """The names that only an `import *` can bring."""
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    return {name for name in used - bound(tree) - set(dir(builtins)) if not name.startswith("__")}


def defined(path: str) -> set[str]:
    try:
        body = parse(path).body
    except (SyntaxError, ValueError, OSError, RecursionError):
        return set()
    assigned = [bound(node) for node in body if isinstance(node, (ast.Assign, ast.AnnAssign))]
    return {node.name for node in body if isinstance(node, DEFINITIONS)}.union(*assigned)


def globals_used(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for inner in code.co_consts:
        yield from globals_used(inner) if isinstance(inner, CodeType) else []


class Modules(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(
        self,
        own: list[str],
        labs: list[str],
        trees: list[ast.Module],
        may_start: Callable[[str], bool],
    ) -> None:
        self.own = [os.path.abspath(path) for path in own]
        self.labs = [os.path.abspath(path) for path in labs]
        self.trees, self.may_start = trees, may_start
        self.folder, self.is_collecting = os.getcwd(), True
        # Why a name of the student's was never defined, or why a whole file did not run.
        self.troubles: dict[str, str] = {}
        # Why a name of the test file's was never defined.
        self.lost: dict[str, MissingName] = {}
        self.wanted: dict[str, set[str]] = {}
        self.required: set[str] = set()
        for tree in trees:
            for module, names in imports(tree):
                self.wanted.setdefault(module, set()).update(names)
            sure = [node for node in tree.body if not is_optional(node)]
            for module, names in imports(ast.Module(sure, [])):
                self.required.update([module, *(f"{module}.{name}" for name in names)])

    def begin(self) -> None:
        sys.path[0] = folder = self.folder
        # An IDE also looks in the project's folders above the program's.
        while folder.startswith(os.environ["HOME"] + os.sep):
            folder = os.path.dirname(folder)
            sys.path.append(folder)
        sys.path[1:1] = [path for path in self.labs if path.endswith(".whl")]
        for path in self.own:
            # The student's `queue.py` is meant, though a test library has loaded Python's.
            name = stem(path)
            if self.wanted.get(name, set()) & defined(path):
                sys.modules.pop(name, None)
        sys.meta_path.insert(sys.meta_path.index(importlib.machinery.PathFinder), self)
        for tree in self.trees:
            if any(isinstance(node, ast.alias) and node.name == "*" for node in ast.walk(tree)):
                for name in unbound(tree):
                    setattr(builtins, name, self.placeholder(name, "Your code"))
        self.may_start("")

    def is_students(self, path: str) -> bool:
        return path.startswith(os.environ["HOME"] + os.sep) and not self.is_labs(path)

    def is_labs(self, path: str) -> bool:
        return any(path == own or path.startswith(own + os.sep) for own in self.labs)

    def cause_of(self, error: BaseException) -> BaseException:
        """The error itself, unless it only follows from a name that the test file lost."""
        names = str(error).split("'")[1:2] if type(error) is NameError else []
        return next((self.lost[name] for name in names if name in self.lost), error)

    def has_defined(self, test: object) -> bool:
        """`import *` brings a student's own tests along."""
        code = getattr(inspect.unwrap(test), "__code__", None) if callable(test) else None
        return bool(code and self.is_students(code.co_filename))

    def trouble_with(self, *names: str) -> str:
        found = [self.troubles[name] for name in names if name in self.troubles]
        return f", since {found[0]}" if found else ""

    def placeholder(self, name: str, owner: str, is_unsure: bool = False) -> Placeholder:
        def error() -> MissingName:
            missing = MissingName(f"{owner} has no `{name}`{self.trouble_with(name, owner)}")
            if is_unsure:
                missing = MissingName(f"The module `{owner}` is neither installed nor handed in")
                missing.library = owner.partition(".")[0]
            return missing

        return Placeholder(self, error)

    def missing_in(self, test: Any, *arguments: object) -> MissingName | None:
        """What a test lacks, found before it runs: `assert area` would pass on a placeholder."""
        used = list(arguments)
        test = inspect.unwrap(test) if callable(test) else None
        for name in globals_used(test.__code__) if hasattr(test, "__code__") else []:
            if name in self.lost and name not in test.__globals__:
                return self.lost[name]
            used.append(test.__globals__.get(name, getattr(builtins, name, None)))
        return next((it._error() for it in used if isinstance(it, Placeholder)), None)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (finder.find_spec(name, path) for finder in later)), None)
        if spec:
            if spec.origin and spec.origin.endswith(".py") and self.is_students(spec.origin):
                spec.loader = self
            return spec
        if any(wanted.startswith(f"{name}.") for wanted in self.wanted):
            return importlib.machinery.ModuleSpec(name, self, is_package=True)
        if file := self.stand_in(name):
            if "." not in name:
                # For a test that also reads the file, or starts it as a program.
                shutil.copyfile(file, os.path.join(self.folder, f"{name}.py"))
            return importlib.util.spec_from_file_location(name, file, loader=self)
        return importlib.machinery.ModuleSpec(name, self) if name in self.required else None

    def stand_in(self, name: str) -> str | None:
        """The student's file for a module that the suite knows by another name."""
        package, _, last = name.rpartition(".")
        if name not in self.wanted:
            # As in `from src import cipher`, where `src` is no folder of theirs.
            is_asked = last in self.wanted.get(package, ())
            same = [path for path in self.own if stem(path) == last]
            return same[0] if is_asked and same else None

        def fit(path: str) -> tuple[bool, int]:
            is_like = stem(path).lower() == last.lower()
            return is_like, len(self.wanted[name] & defined(path))

        best = max(self.own, key=fit)
        return best if any(fit(best)) else None

    def get_code(self, name: str) -> CodeType:
        """For `runpy`, which runs the module as a program."""
        spec = importlib.util.find_spec(name)
        assert spec and spec.origin
        return compile(parse(spec.origin), spec.origin, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        name, path = module.__name__, vars(module).get("__file__")
        if path:
            self.run(path, vars(module))

        def missing(wanted: str) -> Placeholder:
            asker = sys._getframe(1).f_code.co_filename
            if self.is_collecting and self.is_labs(asker) and f"{name}.{wanted}" in self.required:
                return self.placeholder(wanted, os.path.basename(path or name), not path)
            if not path and self.is_labs(asker) and not wanted.startswith("__"):
                raise self.placeholder(wanted, name, True)._error()
            raise AttributeError(f"module '{name}' has no attribute '{wanted}'")

        vars(module).setdefault("__getattr__", missing)

    def run(self, path: str, names: dict[str, Any]) -> None:
        """A test that imports a module itself is testing its top level, so sees its crashes."""
        file, is_lenient = os.path.basename(path), self.is_collecting
        try:
            tree = parse(path)
            whole = compile(tree, path, "exec", dont_inherit=True)
        except (SyntaxError, ValueError) as error:
            if not is_lenient:
                raise
            self.troubles[file] = f"it has a mistake: {error}"
            return
        flags = whole.co_flags & LAZY_ANNOTATIONS
        for index, node in enumerate(one_import_each(tree.body)):
            is_comment = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            # A statement that ends the process, or never ends, is left out of the next attempt.
            is_watched = self.is_collecting and not isinstance(node, DEFINITIONS)
            if (is_comment and index) or (is_watched and not self.may_start(f"{file}:{index}")):
                continue
            try:
                code = compile(ast.Module([node], []), path, "exec", flags, dont_inherit=True)
                exec(code, names)  # noqa: S102
            except BaseException as error:
                asks = isinstance(error, EOFError)
                if not (is_lenient or asks):
                    raise
                is_lenient = True
                crash = f"stopped with {type(error).__name__}: {error}"
                what = "asked for input" if asks else crash
                why = f"line {node.lineno} of {file} {what}"
                self.troubles.update(dict.fromkeys(bound(node), why))
            if is_watched:
                self.may_start("")
