"""Runs a course's pytest or unittest file on a student's modules, in the working folder.

The request is one line of Base64 words: the suite's file, the steps to leave out, the student's
files with the main one first, and the lab's helpers. `runner/suite.rs` describes the reply.
"""

from __future__ import annotations

import ast
import base64
import importlib
import importlib.util
import os
import sys
import traceback
import unittest
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import labcheck_commands
import labcheck_modules
import labcheck_pins
from labcheck_modules import MissingName, Modules
from labcheck_top_level import TopLevel, make_imports_absolute

# What `unittest` is told of a failure.
Raised = Any


class Reporter:
    """Writes the reply, on a stream that the student's prints cannot reach."""

    def __init__(self, stream: int, suite: str, left_out: list[str]) -> None:
        self.stream, self.suite, self.left_out = stream, suite, left_out
        self.folder = os.getcwd() + os.sep
        self.modules: Modules
        self.top_level: TopLevel

    def say(self, kind: str, *words: str) -> None:
        encoded = [base64.b64encode(word.encode(errors="replace")).decode() for word in words]
        os.write(self.stream, " ".join([f"\1labcheck {kind}", *encoded]).encode() + b"\n")

    def may_start(self, name: str) -> bool:
        if name not in self.left_out:
            self.say("start", name)
        return name not in self.left_out

    def result(
        self, name: str, ending: str, message: str = "", line: int = 0, library: str = ""
    ) -> None:
        message = message.replace(self.folder, "")[:1000]
        self.say("result", name, ending, message, str(line), library)

    def failure(self, name: str, error: BaseException, case: str = "") -> None:
        lines = [line for path, line in frames_of(error) if path == self.suite]
        cause = self.modules.cause_of(error)
        ending, words = self.judge(cause)
        words += f" (for {case})" if case and words else ""
        library = cause.library if isinstance(cause, MissingName) else ""
        self.result(name, ending, words, lines[-1] if lines else 0, library)

    def explain(self, error: BaseException) -> str:
        words = self.judge(error)[1]
        return f"that stops with {words}" if words else "your code does not come back from it"

    def judge(self, error: BaseException) -> tuple[str, str]:
        """The ending and the message."""
        places = [(path, line) for path, line in frames_of(error) if self.modules.is_students(path)]
        kind, words = type(error).__name__, describe(error)
        if isinstance(error, SystemExit):
            ending, words = "exited", ""
        elif isinstance(error, MemoryError):
            ending, words = "hung", ""
        elif isinstance(error, MissingName):
            ending = "unsure" if error.library else "missing"
        elif not places and (isinstance(error, AssertionError) or kind == "Failed"):
            ending = "asserted"
        elif isinstance(error, RecursionError):
            # Where a recursion runs out, and in which words, depends on how deep it began.
            ending, words = "crashed", kind
        else:
            ending, words = "crashed", f"{kind}: {words}" if words else kind
            words += f" (at {places[-1][0]}:{places[-1][1]})" if places else ""
            if isinstance(error, (NameError, AttributeError)):
                words += self.modules.trouble_with(*describe(error).split("'")[1::2])
        return ending, words


def frames_of(error: BaseException) -> list[tuple[str, int]]:
    calls = traceback.walk_tb(error.__traceback__)
    return [(call.f_code.co_filename, line) for call, line in calls]


def describe(error: BaseException) -> str:
    """Without the comparison, line by line, that both libraries add below the first lines."""
    try:
        lines = str(error).strip().splitlines()
    except Exception:  # noqa: BLE001
        return ""
    words = " ".join(line for line in lines[:2] if line is lines[0] or line.startswith("assert"))
    # `assert False` says nothing, so pytest's account of where the value came from is put in.
    sources = [line.partition(" where ")[2].partition(" = ") for line in lines]
    sources = [source for source in sources if source[2]]
    if words in ("assert False", "assert None", "assert not True"):
        for value, _, source in sources[:1] + [it for it in sources if it[0].startswith("<")]:
            words = words.replace(value, source, 1)
    return words


def short_name(owner: type | None, function: str) -> str:
    return f"{owner.__qualname__}.{function}" if owner else function


class Recorder(unittest.TestResult):
    def __init__(self, reporter: Reporter, names: list[str]) -> None:
        super().__init__()
        self.reporter, self.names = reporter, names

    def affected(self, test: object) -> list[str]:
        """What goes wrong in `setUpClass` or the like goes wrong for all of the class."""
        return [name_of(test)] if isinstance(test, unittest.TestCase) else self.names

    def startTest(self, test: unittest.TestCase) -> None:
        self.reporter.say("start", name_of(test))

    def addSuccess(self, test: unittest.TestCase) -> None:
        self.reporter.result(name_of(test), "passed")

    def addError(self, test: unittest.TestCase, err: Raised) -> None:
        for name in self.affected(test):
            self.reporter.failure(name, err[1])

    def addFailure(self, test: unittest.TestCase, err: Raised) -> None:
        self.addError(test, err)

    def addSubTest(self, test: unittest.TestCase, subtest: Any, err: Raised) -> None:
        if err:
            case = subtest.id().removeprefix(test.id()).strip(" ()[]")
            self.reporter.failure(name_of(test), err[1], case)

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        for name in self.affected(getattr(test, "test_case", test)):
            self.reporter.result(name, "skipped", reason)

    def addExpectedFailure(self, test: unittest.TestCase, err: Raised) -> None:
        self.addSuccess(test)

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self.reporter.result(name_of(test), "asserted", "it was expected to fail, and passed")


def name_of(test: unittest.TestCase) -> str:
    return short_name(type(test), test._testMethodName)


def cases(tests: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in tests:
        yield from cases(test) if isinstance(test, unittest.TestSuite) else [test]


def load(path: str, tree: ast.Module) -> ModuleType:
    spec = importlib.util.spec_from_file_location(os.path.basename(path)[:-3], path)
    assert spec
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    exec(compile(tree, path, "exec", dont_inherit=True), vars(module))  # noqa: S102
    return module


def run_unittest(reporter: Reporter) -> None:
    modules = reporter.modules
    modules.begin()
    try:
        tree = reporter.top_level.guard(labcheck_modules.parse(reporter.suite))
        found = unittest.TestLoader().loadTestsFromModule(load(reporter.suite, tree))
    except unittest.SkipTest as skip:
        return reporter.result("", "skipped", str(skip))
    except BaseException as error:  # noqa: BLE001
        return reporter.failure("", error)
    modules.is_collecting = False
    classes: dict[type, list[unittest.TestCase]] = {}
    for test in cases(found):
        name, function = name_of(test), getattr(test, test._testMethodName)
        if name in reporter.left_out or modules.has_defined(function):
            continue
        if missing := modules.missing_in(function):
            reporter.failure(name, missing)
        else:
            classes.setdefault(type(test), []).append(test)
    for tests in classes.values():
        names = [name_of(test) for test in tests]
        reporter.say("start", *names)
        try:
            unittest.TestSuite(tests).run(Recorder(reporter, names))
        except BaseException as error:  # noqa: BLE001
            # `unittest` lets an exit in `setUpClass` through.
            for name in names:
                reporter.failure(name, error)


class Plugin:
    """pytest's hooks."""

    def __init__(self, reporter: Reporter, pytest: Any) -> None:
        self.reporter, self.pytest = reporter, pytest

    @staticmethod
    def name(item: Any) -> str:
        return short_name(getattr(item, "cls", None), getattr(item, "originalname", item.name))

    def pytest_collectreport(self, report: Any) -> None:
        if report.skipped:
            self.reporter.result("", "skipped", str(report.longrepr[-1]))

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        if call.when == "collect":
            error = call.excinfo.value
            self.reporter.failure("", error.__cause__ or error)

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        reporter, kept = self.reporter, []
        reporter.modules.is_collecting = False
        for item in items:
            name, function = self.name(item), getattr(item, "obj", None)
            given = getattr(getattr(item, "callspec", None), "params", {}).values()
            if name in reporter.left_out or reporter.modules.has_defined(function):
                continue
            if item.get_closest_marker("skip"):
                reporter.result(name, "disabled")
            elif missing := reporter.modules.missing_in(function, *given):
                reporter.failure(name, missing)
            else:
                kept.append(item)
        items[:] = kept

    def pytest_runtest_setup(self, item: Any) -> None:
        self.reporter.say("start", self.name(item))

    def pytest_runtest_logreport(self, report: Any) -> None:
        """Only here is it known what `xfail` made of a failure."""
        name, error, case = self.last
        if report.failed and error:
            self.reporter.failure(name, error, case)
        elif report.failed:
            self.reporter.result(name, "asserted", str(report.longrepr).strip().splitlines()[-1])
        elif report.skipped and not hasattr(report, "wasxfail"):
            self.reporter.result(name, "skipped", str(report.longrepr[-1]))
        elif report.when == "call" or report.skipped:
            self.reporter.result(name, "passed")

    def remember(self, item: Any, call: Any) -> Iterator[None]:
        # What a `TestCase` raised is put in `call` by a hook that runs inside this one.
        yield
        case = getattr(getattr(item, "callspec", None), "id", "")
        self.last = (self.name(item), call.excinfo and call.excinfo.value, case)


def run_pytest(reporter: Reporter, helpers: list[str]) -> None:
    try:
        pytest = importlib.import_module("pytest")
    except ImportError:
        return reporter.say("lacks", "pytest")

    class Hooks(Plugin):
        pytest_runtest_makereport = pytest.hookimpl(hookwrapper=True)(Plugin.remember)
        pytest_runtest_setup = pytest.hookimpl(tryfirst=True)(Plugin.pytest_runtest_setup)

        def pytest_sessionstart(self, session: Any) -> None:
            # No sooner, or a student's `code.py` could be taken for a module that pytest needs.
            reporter.modules.begin()
            if "conftest.py" in helpers:
                path = os.path.abspath("conftest.py")
                session.config.pluginmanager.register(load(path, labcheck_modules.parse(path)))

    # pytest has no hook between reading a test file and running it.
    rewriter: Any = importlib.import_module("_pytest.assertion.rewrite")
    rewrite = rewriter.rewrite_asserts

    def guard(tree: ast.Module, source: bytes, path: str, *more: object) -> None:
        is_suite = os.path.realpath(path) == os.path.realpath(reporter.suite)
        rewrite(reporter.top_level.guard(tree) if is_suite else tree, source, path, *more)

    rewriter.rewrite_asserts = guard

    # Neither the student's settings nor this machine's plugins may change a verdict.
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    with open(".labcheck.ini", "w", encoding="utf-8") as settings:
        settings.write("[pytest]\n")
    options = ["-c", ".labcheck.ini", "--noconftest", "--import-mode=importlib", "--capture=no"]
    options += ["--tb=no", "-p", "no:cacheprovider", "-p", "no:faulthandler"]
    options += ["--basetemp", os.path.join(os.environ["HOME"], ".labcheck-tmp")]
    options += ["-p", "pytest_mock"] if importlib.util.find_spec("pytest_mock") else []
    run = pytest.main
    labcheck_pins.replace(pytest, main=lambda *_args, **_named: None)
    try:
        status = run([*options, reporter.suite], plugins=[Hooks(reporter, pytest)])
    except BaseException as error:  # noqa: BLE001
        return reporter.failure("", error)
    if status in (pytest.ExitCode.INTERNAL_ERROR, pytest.ExitCode.USAGE_ERROR):
        reporter.say("broken", f"pytest ended with {status!r}")


def needs_pytest(tree: ast.Module) -> bool:
    """A file of `TestCase` classes alone does not, so it runs where pytest is not installed."""
    imported = {name.partition(".")[0] for name, _ in labcheck_modules.imports(tree)}
    has_bare_tests = any(
        (isinstance(node, ast.FunctionDef) and node.name.startswith("test"))
        or (isinstance(node, ast.ClassDef) and node.name.startswith("Test") and not node.bases)
        for node in tree.body
    )
    has_cases = any(isinstance(node, ast.ClassDef) and node.bases for node in ast.walk(tree))
    return "pytest" in imported or has_bare_tests or not has_cases


def main() -> None:
    words = [base64.b64decode(word).decode() for word in sys.stdin.readline()[:-1].split(" ")]
    suite, (left_out, own, helpers) = os.path.abspath(words[0]), map(str.splitlines, words[1:])
    reporter = Reporter(os.dup(1), suite, left_out)
    try:
        sources = [suite, *(path for path in helpers if path.endswith(".py"))]
        trees = [labcheck_modules.parse(path) for path in sources]
    except (SyntaxError, ValueError) as error:
        return reporter.say("refused", f"{type(error).__name__}: {error}")
    make_imports_absolute(trees[0])
    reporter.modules = Modules(own, [suite, *helpers], trees, reporter.may_start)
    reporter.top_level = TopLevel(suite, reporter.modules, reporter.explain, reporter.failure)
    labcheck_commands.offer(reporter.modules)
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1):
        os.dup2(nothing, stream)
    labcheck_pins.pin()
    labcheck_pins.pin_waits()
    labcheck_pins.begin()
    sys.argv = [suite]
    # A test file may end by running itself, with no guard.
    labcheck_pins.replace(unittest, main=lambda *_args, **_named: None)
    if needs_pytest(trees[0]):
        run_pytest(reporter, helpers)
    else:
        run_unittest(reporter)
    reporter.say("done")


if __name__ == "__main__":
    main()
