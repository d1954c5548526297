"""Runs a student's Python program with its clock and its randomness pinned.

    host.py check FILE...       reports a syntax error
    host.py once MAIN ARG...    one run, as the environment describes it
    host.py serve MAIN          a fork for each request on the socket that is standard input
"""

from __future__ import annotations

import atexit
import builtins
import gc
import io
import os
import random
import signal
import sys
import time
import types
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

SECOND = 10**9
# An answer below this is a place in the range, and one from here up is a count.
COUNT = 65536

true_seed = random.Random.seed
true_random = random.Random.random
true_below: Callable[[random.Random, int], int]
true_below = random.Random._randbelow  # type: ignore[attr-defined]
true_sleep = time.sleep


class World:
    """All that a run can learn from outside, decided by its seed."""

    def __init__(self) -> None:
        self.dice = random.Random()
        self.answers: Iterator[str] = iter(())
        self.was_read = False
        self.now = 0

    def reset(self, seed: int, answers: str) -> None:
        true_seed(self.dice, seed)
        self.answers = iter(answers.split(","))
        self.now = 1735689600 * SECOND + true_below(self.dice, 360 * 86400 * SECOND)
        random.seed()
        self.was_read = False

    def clock(self) -> int:
        self.was_read = True
        self.now += 1000 + true_below(self.dice, 4_000_000)
        return self.now

    def entropy(self, length: int) -> bytes:
        self.was_read = True
        return self.dice.randbytes(length)

    def sleep(self, seconds: float) -> None:
        """A pause for effect passes at once. A longer one is a hang."""
        if not 0 <= seconds < 10:
            true_sleep(seconds)
        self.now += int(seconds * SECOND)

    def answer(self, generator: random.Random) -> int | None:
        text = next(self.answers, "") if getattr(generator, "_steerable", False) else ""
        return int(text) if text else None


world = World()


def pinned_seed(self: Any, a: Any = None, version: int = 2) -> None:
    # A generator with a fixed seed keeps its true sequence: no other could really happen.
    self._steerable = a is None or world.was_read
    true_seed(self, world.dice.getrandbits(64) if a is None else a, version)


def steered_random(self: random.Random) -> float:
    fair, answer = true_random(self), world.answer(self)
    if answer is None:
        return fair
    return (answer + 0.5) / COUNT if answer < COUNT else (answer % 64 + 0.5) / 64


def steered_below(self: random.Random, bound: int) -> int:
    fair, answer = true_below(self, bound), world.answer(self)
    if answer is None:
        return fair
    return answer * bound // COUNT if answer < COUNT else (answer - COUNT) % bound


def replace(owner: object, **members: object) -> None:
    for name, value in members.items():
        setattr(owner, name, value)


def pin(main: str) -> None:
    replace(random.Random, seed=pinned_seed, random=steered_random, _randbelow=steered_below)
    shared = random._inst
    replace(random, seed=shared.seed, random=shared.random, _urandom=world.entropy)
    replace(os, urandom=world.entropy)
    replace(time, sleep=world.sleep)
    for name in ("time", "monotonic", "perf_counter", "process_time"):
        replace(time, **{name: lambda: world.clock() / SECOND, f"{name}_ns": world.clock})
    with open(main, "rb") as source:
        if b"datetime" in source.read():
            pin_datetime()
    sys.path[0] = os.path.dirname(main)


def pin_datetime() -> None:
    import datetime

    def now(cls: Any, tz: Any = None) -> Any:
        return cls.fromtimestamp(time.time(), tz)

    members = {"now": classmethod(now), "utcnow": classmethod(now)}
    replace(datetime, datetime=type("datetime", (datetime.datetime,), members))


class Keyboard(io.FileIO):
    """Shows what has been printed before it waits, as a terminal would."""

    def readinto(self, buffer: Any) -> Any:
        flush()
        return super().readinto(buffer)

    def readall(self) -> bytes:
        flush()
        return super().readall()


def flush() -> None:
    for stream in (sys.stdout, sys.__stdout__, sys.stderr):
        try:
            if stream:
                stream.flush()
        except (OSError, ValueError, AttributeError, RuntimeError):
            pass


def out_of_time(number: int, _frame: object) -> None:
    flush()
    os._exit(128 + number)


def compiled(path: str) -> types.CodeType:
    with open(path, "rb") as source:
        return compile(source.read(), path, "exec", dont_inherit=True)


def run(code: types.CodeType, args: list[str]) -> NoReturn:
    world.reset(int(os.environ["LABCHECK_SEED"]), os.environ.pop("LABCHECK_ANSWERS", ""))
    keyboard = io.BufferedReader(Keyboard(0, closefd=False))
    replace(sys, stdin=io.TextIOWrapper(keyboard, "utf-8"), argv=[code.co_filename, *args])
    if hasattr(signal, "SIGXCPU"):
        signal.signal(signal.SIGXCPU, out_of_time)
    module = types.ModuleType("__main__")
    replace(module, __file__=code.co_filename, __builtins__=builtins)
    sys.modules["__main__"] = module
    status = 0
    try:
        exec(code, module.__dict__)  # noqa: S102
    except SystemExit as stop:
        if stop.code is not None and not isinstance(stop.code, int):
            print(stop.code, file=sys.stderr)
        status = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except BaseException as error:  # noqa: BLE001
        trace = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        status = 1
    # The interpreter's own way out takes longer than most runs, so only what shows is done.
    if "threading" in sys.modules:
        sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    flush()
    # Closes the files that the program left open.
    module.__dict__.clear()
    gc.collect()
    flush()
    os._exit(status & 0xFF)


def serve(code: types.CodeType) -> None:
    import json
    import socket

    control = socket.socket(fileno=0)
    gc.freeze()
    report: dict[str, float] = {"status": 0, "cpu_seconds": 0, "memory_kb": 0}
    while True:
        control.send(json.dumps(report).encode())
        message, streams, _, _ = socket.recv_fds(control, 192 << 10, 3)
        if not message:
            return
        request = json.loads(message)
        child = os.fork()
        if child == 0:
            control.detach()
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
                os.close(stream)
            os.environ.update(request["env"])
            run(code, request["args"])
        for stream in streams:
            os.close(stream)
        _, status, usage = os.wait4(child, 0)
        seconds = usage.ru_utime + usage.ru_stime
        report = {"status": status, "cpu_seconds": seconds, "memory_kb": usage.ru_maxrss}


def check(paths: list[str]) -> None:
    try:
        for path in paths:
            compiled(path)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        sys.excepthook(type(error), error.with_traceback(None), None)
        sys.exit(1)


def main(mode: str, path: str, *rest: str) -> None:
    if mode == "check":
        check([path, *rest])
        return
    pin(path)
    if mode == "serve":
        serve(compiled(path))
    else:
        run(compiled(path), list(rest))


if __name__ == "__main__":
    main(*sys.argv[1:])
