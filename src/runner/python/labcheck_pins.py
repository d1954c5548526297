"""Pins the clock and the randomness of a student's Python program, in both ways of running it.

It imports little, since the plain way loads it for each run.
"""

from __future__ import annotations

import _thread
import errno
import gc
import io
import os
import random
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from collections.abc import Callable, Iterator
    from typing import Any
else:
    # `signal` only adds enums to `_signal`, and importing them would be a fifth of a plain run.
    import _signal as signal

SECOND = 10**9
# A steering answer below this is a position in the range, in 65536ths: 32768 makes randrange(10)
# give 5. From here up it is this plus a count, which wraps round the range: 65536 + 13 gives 3.
COUNT = 65536
# docs/marking.md describes the clock, which is the same in each language.
FINE_READINGS = 2000
TYPING_TIME = 1_618_033_989
LONG_SLEEP = 10
# Seeking to this offset asks labcheck a question. See linux/questions.rs.
OTHERS_WAIT = 0x7C4C4301

true_seed = random.Random.seed
true_random = random.Random.random
true_below: Callable[[random.Random, int], int]
true_below = random.Random._randbelow  # type: ignore[attr-defined]
true_sleep = time.sleep
true_steady = time.monotonic_ns


class Sleepers:
    """Lets a sleep last only while another thread or process has anything to do."""

    def __init__(self) -> None:
        import threading

        self.changed = threading.Condition()
        self.wakes: list[int] = []
        self.skipped = 0

    def others_wait(self) -> bool:
        try:
            os.lseek(-1, OTHERS_WAIT, os.SEEK_SET)
        except OSError as answer:
            # Where labcheck cannot be asked, the answer is yes only if there is no other thread.
            return answer.errno == errno.ESRCH or _thread._count() == 0
        return False

    def take_turn(self, length: int, is_woken: Callable[[], object]) -> bool:
        """Says whether it slept for the whole length.

        Only the first to wake naps. The others' waits have no timeout, which tells labcheck that
        they can be skipped.
        """
        with self.changed:
            wakes = true_steady() + self.skipped + length
            self.wakes.append(wakes)
        try:
            while True:
                with self.changed:
                    self.changed.wait_for(lambda: min(self.wakes) == wakes)
                may_skip = self.others_wait()
                if is_woken():
                    return False
                with self.changed:
                    left = wakes - true_steady() - self.skipped
                    if min(self.wakes) == wakes and (may_skip or left <= 0):
                        self.skipped += max(left, 0)
                        return True
                true_sleep(0.001)
        finally:
            with self.changed:
                self.wakes.remove(wakes)
                self.changed.notify_all()


class World:
    """All that a run can learn from outside, decided by its seed."""

    def __init__(self) -> None:
        self.dice = random.Random()
        self.answers: Iterator[str] = iter(())
        self.is_t1 = False
        self.was_read = False
        self.readings = 0
        self.now = 0
        # Only for a program that may have threads, or wait in ways that the pins do not see.
        self.sleepers: Sleepers | None = None
        self.true_time = 0

    def reset(self) -> None:
        true_seed(self.dice, int(os.environ["LABCHECK_SEED"]))
        self.answers = iter(os.environ.pop("LABCHECK_ANSWERS", "").split(","))
        self.is_t1 = os.environ["LABCHECK_VERSION"] == "1"
        self.now = 1735689600 * SECOND + true_below(self.dice, 360 * 86400 * SECOND)
        random.seed()
        self.was_read, self.readings = False, 0

    def catch_up(self) -> None:
        """Adds the real time since the last reading, of which a timed wait may have used any."""
        then, self.true_time = self.true_time, true_steady()
        if self.sleepers and self.readings and not self.is_t1:
            self.now += self.true_time - then

    def clock(self) -> int:
        self.catch_up()
        self.was_read = True
        self.readings += 1
        is_fine = not self.is_t1 and 1 < self.readings <= FINE_READINGS
        self.now += 1000 + true_below(self.dice, 20_000 if is_fine else 4_000_000)
        return self.now

    def type_a_line(self) -> None:
        if self.readings and not self.is_t1:
            self.now += TYPING_TIME

    def entropy(self, length: int) -> bytes:
        self.was_read = True
        return self.dice.randbytes(length)

    def sleep(self, seconds: float, is_woken: Callable[[], object] = bool) -> None:
        """A pause for effect passes at once. A longer one is a hang, and really happens."""
        self.catch_up()
        length = int(seconds * SECOND)
        until = self.now + length
        if not 0 <= seconds < LONG_SLEEP:
            true_sleep(seconds)
        elif self.sleepers and not self.sleepers.take_turn(length, is_woken):
            return
        self.catch_up()
        self.now = max(self.now, until)

    def answer(self, generator: random.Random) -> int | None:
        text = next(self.answers, "") if getattr(generator, "_steerable", False) else ""
        return int(text) if text else None


world = World()


def pinned_seed(self: Any, a: Any = None, version: int = 2) -> None:
    # A generator with a fixed seed is not steered: no other sequence could really happen.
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


def pin() -> None:
    replace(random.Random, seed=pinned_seed, random=steered_random, _randbelow=steered_below)
    shared = random._inst
    replace(random, seed=shared.seed, random=shared.random, _urandom=world.entropy)
    replace(os, urandom=world.entropy)
    replace(time, sleep=world.sleep)
    for name in ("time", "monotonic", "perf_counter", "process_time"):
        replace(time, **{name: lambda: world.clock() / SECOND, f"{name}_ns": world.clock})
    pin_calendar()
    if "LABCHECK_NOTEBOOK" in os.environ:
        import labcheck_notebook

        labcheck_notebook.install()
    if "LABCHECK_PACKAGES" in os.environ:
        import labcheck_packages

        labcheck_packages.load()


def pin_calendar() -> None:
    """Gives every way of asking for the date the same answer."""
    import datetime

    def of_now(name: str, given: int, now: Callable[[], object]) -> None:
        true_function = getattr(time, name)

        def function(*args: object) -> object:
            is_left_out = len(args) >= given and args[given:] in ((), (None,)) and not world.is_t1
            return true_function(*args[:given], now()) if is_left_out else true_function(*args)

        replace(time, **{name: function})

    for name in ("localtime", "gmtime", "ctime"):
        of_now(name, 0, time.time)
    of_now("asctime", 0, lambda: time.localtime())
    of_now("strftime", 1, lambda: time.localtime())

    def now(cls: Any, *zone: Any, **named: Any) -> Any:
        return cls.fromtimestamp(time.time(), *zone, **named)

    # These types refuse new attributes, and a subclass would show in `repr`, `isinstance` and
    # `pickle`. So the dictionary behind each type is changed, before anything has looked in it.
    for kind, name in (
        (datetime.datetime, "now"),
        (datetime.datetime, "utcnow"),
        (datetime.date, "today"),
    ):
        gc.get_referents(kind.__dict__)[0][name] = classmethod(now)


def pin_waits() -> None:
    """For a program that may have threads. asyncio sleeps in a selector."""
    import selectors

    class Selector(selectors.DefaultSelector):  # type: ignore[misc, valid-type, unused-ignore]
        def select(self, timeout: float | None = None) -> Any:
            select = super().select
            if timeout is None or not 0 < timeout < LONG_SLEEP:
                return select(timeout)
            world.sleep(timeout, lambda: select(0))
            return select(0)

    replace(selectors, DefaultSelector=Selector)
    world.sleepers = Sleepers()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: replace(world, sleepers=Sleepers()))


class Keyboard(io.FileIO):
    """Shows what has been printed before it waits, as a terminal would."""

    def readinto(self, buffer: Any) -> Any:
        flush()
        world.type_a_line()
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


def begin() -> None:
    """Starts a run, as the environment describes it."""

    def out_of_time(number: int, _frame: object) -> None:
        flush()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    world.reset()
    if "LABCHECK_PACKAGES" in os.environ:
        sys.modules["labcheck_packages"].seed()
    keyboard = io.TextIOWrapper(io.BufferedReader(Keyboard(0, closefd=False)), "utf-8")
    replace(sys, stdin=keyboard, __stdin__=keyboard)
    if hasattr(signal, "SIGXCPU"):
        signal.signal(signal.SIGXCPU, out_of_time)
