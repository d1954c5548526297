"""Keeps a fault in a test file's own top-level code to the tests that need what it prepares.

Only a statement whose effect is plain to see is guarded. Any other may be a check of its own, or
may make tests, so its failure must fail the whole file.
"""

from __future__ import annotations

import ast
import builtins
import os
from collections.abc import Callable, Iterator
from typing import Any

from labcheck_modules import DEFINITIONS, MissingName, Modules, bound

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# The name by which the rewritten file knows its `TopLevel`.
GUARD = "__labcheck_top_level__"
SKIPS = ("Skipped", "SkipTest")


def make_imports_absolute(tree: ast.Module) -> ast.Module:
    """The test file is put beside the student's modules, and so is in no package."""

    class Imports(ast.NodeTransformer):
        def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.stmt:
            node.level = 0
            return node if node.module else ast.copy_location(ast.Import(node.names), node)

    Imports().visit(tree)
    return tree


def root(node: ast.AST) -> str:
    """`cart`, for `cart.items[0].price`."""
    while isinstance(node, (ast.Attribute, ast.Subscript)):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def prepared(node: ast.stmt, variables: set[str]) -> set[str] | None:
    """The file's variables that a statement sets or changes, if that is all that it does."""
    if isinstance(node, (ast.Assign, ast.AnnAssign, ast.AugAssign)):
        parts = [part for part in ast.walk(node) if isinstance(getattr(part, "ctx", 0), ast.Store)]
        own = [set(ast.walk(it)) for it in ast.walk(node) if isinstance(it, ast.comprehension)]
        names = {root(part) for part in set(parts).difference(*own)} - {""}
        return names if names <= variables else None
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        called = node.value.func
        if isinstance(called, ast.Attribute) and root(called) in variables:
            return {root(called)}
        return set() if root(called) == "print" else None
    if isinstance(node, (ast.For, ast.With, ast.If)):
        inner = [prepared(it, variables) for it in [*node.body, *getattr(node, "orelse", [])]]
        return None if None in inner else bound(node).union(*filter(None, inner))
    return None


def tests_in(node: ast.stmt, prefix: str) -> Iterator[str]:
    if isinstance(node, ast.ClassDef) and (node.bases or node.name.startswith("Test")):
        for member in node.body:
            yield from tests_in(member, f"{prefix}{node.name}.")
    elif isinstance(node, FUNCTIONS) and node.name.startswith("test"):
        marks = [ast.dump(mark) for mark in node.decorator_list]
        if not any("'fixture'" in mark or "'skip'" in mark for mark in marks):
            yield prefix + node.name


class Step:
    """One guarded statement."""

    def __init__(self, node: ast.stmt, names: set[str], prefix: str) -> None:
        self.node, self.names, self.is_in_class = node, names, bool(prefix)
        self.tests = list(tests_in(node, prefix))


class TopLevel:
    """`explain` words a crash, and `fail` gives a test its result."""

    def __init__(
        self,
        path: str,
        modules: Modules,
        explain: Callable[[BaseException], str],
        fail: Callable[[str, BaseException], None],
    ) -> None:
        self.file, self.modules = os.path.basename(path), modules
        self.explain, self.fail = explain, fail
        self.steps: list[Step] = []
        # The steps that have started, each with the names of its module and of its own scope.
        self.running: list[tuple[Step, dict[str, Any], dict[str, Any]]] = []
        setattr(builtins, GUARD, self)

    def guard(self, tree: ast.Module) -> ast.Module:
        make_imports_absolute(tree)
        others = (*DEFINITIONS, ast.Import, ast.ImportFrom, ast.Try)
        variables = set().union(*(bound(it) for it in tree.body if not isinstance(it, others)))
        tree.body = [self.guarded(node, variables, "") for node in tree.body]
        return tree

    def guarded(self, node: ast.stmt, variables: set[str], prefix: str) -> ast.stmt:
        if isinstance(node, DEFINITIONS):
            names: set[str] | None = {node.name}
        else:
            names = None if prefix else prepared(node, variables)
        step = Step(node, names or set(), prefix)
        # The tests that a class inherits cannot be named from its text.
        inherits = isinstance(node, ast.ClassDef) and "Test" in node.name and not step.tests
        if names is None or inherits:
            return node
        call = f"if {GUARD}.starts({len(self.steps)}, globals(), locals()):\n with {GUARD}: pass"
        self.steps.append(step)
        if isinstance(node, ast.ClassDef) and step.tests:
            node.body = [self.guarded(it, variables, f"{prefix}{node.name}.") for it in node.body]
        wrapper: Any = ast.parse(call).body[0]
        for part in ast.walk(wrapper):
            ast.copy_location(part, node)
        wrapper.body[0].body = [node]
        guarded: ast.stmt = wrapper
        return guarded

    def starts(self, index: int, module: dict[str, Any], scope: dict[str, Any]) -> bool:
        step = self.steps[index]
        # A test that a placeholder decorates, or is the base class of, would vanish without a word.
        heads = [*getattr(step.node, "decorator_list", []), *getattr(step.node, "bases", [])]
        if step.tests and (lacking := self.lacking(heads, module)):
            self.lose(step, scope, lacking)
            return False
        # A statement that ends the process, or never ends, is left out of the next attempt.
        if not self.modules.may_start(f"{self.file}:step {index}"):
            self.lose(step, scope, self.stopped(step, "your code does not come back from it"))
            return False
        self.running.append((step, module, scope))
        return True

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> bool:
        step, module, scope = self.running.pop()
        self.modules.may_start("")
        if error is None:
            made = [scope.get(name) for name in step.names if step.tests]
            made += [getattr(it, "_lacks", None) for it in made if isinstance(it, type)]
            if lacking := self.modules.missing_in(None, *made):
                self.lose(step, scope, lacking)
            return False
        if isinstance(error, AssertionError) or type(error).__name__ in SKIPS:
            return False
        cause = self.modules.cause_of(error)
        if not isinstance(cause, MissingName):
            what = self.explain(error)
            lacked = self.lacking([step.node], module) if "Placeholder" in what else None
            cause = lacked or self.stopped(step, what)
        self.lose(step, scope, cause)
        return True

    def lacking(self, nodes: list[Any], module: dict[str, Any]) -> MissingName | None:
        names = [it.id for node in nodes for it in ast.walk(node) if isinstance(it, ast.Name)]
        values = [module.get(name, getattr(builtins, name, None)) for name in names]
        return self.modules.missing_in(None, *values)

    def stopped(self, step: Step, what: str) -> MissingName:
        return MissingName(f"It needs line {step.node.lineno} of {self.file}, but {what}")

    def lose(self, step: Step, scope: dict[str, Any], cause: MissingName) -> None:
        """A half-made value is taken away, so that whatever uses it fails for the same cause."""
        for name in step.names:
            scope.pop(name, None)
            if not step.is_in_class:
                self.modules.lost[name] = cause
        for test in step.tests:
            self.fail(test, cause)
