"""Speaks labcheck's referee protocol, so that a referee holds only its rules.

labcheck supplies this file to a referee that imports it. Its manual is `docs/referees.md`.
"""

from __future__ import annotations

import random
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, TextIO

__all__ = ["Line", "Run", "serve", "setting"]

# The real standard output, once `serve` has kept it for the protocol.
_labcheck: TextIO | None = None


class Line(NamedTuple):
    """A line of the program's output. `number` is what `at_line` takes."""

    number: int
    text: str


class Run:
    """One run of a student's program. None of its `script` is typed unless the referee sends it."""

    def __init__(self, script: list[str], seed: int) -> None:
        self.script = script
        self.seed = seed
        self._state = "running"

    def _play(self, command: str) -> list[str]:
        self._state, lines = _ask(command)
        return lines

    def language(self) -> str:
        """The program's language, as `lab.toml` names it."""
        return _ask("language")[1][0]

    def send(self, line: object) -> None:
        """Types a line, once the program asks for one."""
        for part in str(line).split("\n"):
            self._play(f"send {part}")

    def read(self) -> str:
        """What the program prints until it next waits for input, or ends."""
        return "\n".join(self._play("read"))

    def read_line(self) -> str | None:
        """The next whole line, or None if the program waits for input or ends first."""
        return next(iter(self._play("read-line")), None)

    def finish(self) -> list[Line]:
        """Ends the input, waits for the program to end, and gives all of its output."""
        parts = (line.partition(" ") for line in self._play("finish"))
        return [Line(int(number), text) for number, _, text in parts]

    def ended(self) -> bool:
        """Whether the program is known to have ended."""
        return self._state != "running"

    def cut_off(self) -> bool:
        """Whether the program crashed or was stopped, which labcheck charges itself."""
        return self._state in ("crashed", "stopped")

    def hit_limit(self) -> bool:
        """Whether the program was stopped at a limit, such as time or output."""
        return self._state == "stopped"

    def passed(self, check: str) -> None:
        """This run kept the check's rule."""
        _say(f"pass {check}")

    def fault(
        self,
        check: str,
        cause: str,
        message: str | None = None,
        *,
        at_line: int | None = None,
        in_source: tuple[str, int] | None = None,
        with_input: str | None = None,
        with_cards: Mapping[str, Iterable[str]] | None = None,
        or_charge: str | None = None,
    ) -> None:
        """This run broke a rule.

        `cause` should fit every student with this fault, and `message` says what happened here.
        """
        _say(f"fault {check} {cause}")
        if message is not None:
            _say(f"message {message}")
        if at_line is not None:
            _say(f"at-line {at_line}")
        if in_source is not None:
            _say(f"in-source {in_source[1]} {in_source[0]}")
        if with_input is not None:
            for line in with_input.split("\n"):
                _say(f"input {line}")
        for label, cards in (with_cards or {}).items():
            _say(f"cards {label}: {' '.join(cards)}")
        if or_charge is not None:
            _say(f"or-charge {or_charge}")

    def situation(self, name: str) -> None:
        """The run has reached a rare situation."""
        _say(f"situation {name}")

    def chance(self, event: str, happened: bool, probability: float) -> None:
        """An event did or did not happen, with its probability given all that came before it."""
        _say(f"chance {event} {'yes' if happened else 'no'} {probability}")

    def sample(self, check: str, value: object) -> None:
        """A value, such as a deal, that should vary between runs."""
        _say(f"sample {check} {value}")

    def explain_ending(self) -> None:
        """The referee has accounted for how this run ends, so a crash or limit is not charged."""
        _say("explain-ending")

    def advise_on_ending(self, advice: str) -> None:
        """Adds a sentence to the message about this run's crash or limit, if it has one."""
        _say(f"advise-on-ending {advice}")

    def unreadable(self) -> None:
        """The output could not be followed, so a person should look at the work."""
        _say("unreadable")


def setting(name: str) -> str:
    """A value of `[referee] settings`. A list has an item on each line, and no value is empty."""
    return "\n".join(_ask(f"setting {name}")[1])


def serve(
    judge: Callable[[Run], None],
    script: Callable[[int, random.Random], Iterable[object] | None] | None = None,
) -> None:
    """Calls `judge` for each run, until labcheck has no more.

    `script(index, dice)` gives the lines of generated run `index`, or None to leave them to
    `[generate]`.
    """
    global _labcheck
    # A referee's own `print` would otherwise be taken for a command.
    _labcheck, sys.stdout = sys.stdout, sys.stderr
    _say("referee 1 scripts" if script else "referee 1")
    while (job := _hear()) is not None:
        word, numbers, lines = job
        if word == "judge":
            judge(Run(lines, numbers[0]))
            _say("done")
        elif word == "script" and script:
            _say_script(script(numbers[1], random.Random(numbers[0])))
        else:
            raise RuntimeError(f"`{word}` is not a job of the referee protocol")


def _say_script(lines: Iterable[object] | None) -> None:
    if lines is None:
        _say("none")
        return
    # A text is iterable too, and must not become a line for each character.
    for line in [lines] if isinstance(lines, str) else lines:
        for part in str(line).split("\n"):
            _say(f"line {part}")
    _say("done")


def _output() -> TextIO:
    if _labcheck is None:
        raise RuntimeError("labcheck can be asked only from `judge` or `script`")
    return _labcheck


def _say(command: str) -> None:
    # A student's text in a message must not become a command of its own.
    _output().write(command.replace("\n", " ").replace("\r", " ") + "\n")


def _hear() -> tuple[str, list[int], list[str]] | None:
    """A message's word, numbers and lines, or None at the end of the input."""
    _output().flush()
    head = sys.stdin.readline()
    if not head:
        return None
    word, count, *numbers = head.split()
    lines = [sys.stdin.readline().removesuffix("\n") for _ in range(int(count))]
    return word, [int(number) for number in numbers], lines


def _ask(command: str) -> tuple[str, list[str]]:
    _say(command)
    reply = _hear()
    if reply is None:
        sys.exit("labcheck ended in the middle of a run")
    return reply[0], reply[2]
