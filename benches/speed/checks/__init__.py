"""The benchmark's lab for check50: the same cases, against the same snapshots."""

import os
from pathlib import Path

import check50  # type: ignore[import-not-found]

LAB = Path(os.environ["BENCH_LAB"])


def compiles() -> None:
    """compiles"""
    check50.run("javac Lab05_Q1.java").exit(0, timeout=60)


compiled = check50.check()(compiles)


def add_check(case: Path) -> None:
    def prints_the_grid() -> None:
        snapshot = (LAB / "snapshots" / f"{case.stem}.snap").read_text().split("---\n")[2]
        program = check50.run("java Lab05_Q1").stdin(case.read_text(), prompt=False)
        printed = program.stdout(timeout=60)
        if printed.count("*") != snapshot.count("*"):
            raise check50.Failure("wrong number of stars")

    prints_the_grid.__name__ = prints_the_grid.__qualname__ = f"case_{case.stem}"
    prints_the_grid.__doc__ = f"case {case.stem}"
    globals()[prints_the_grid.__name__] = check50.check(compiled)(prints_the_grid)


globals()["compiles"] = compiled
for path in sorted((LAB / "cases").iterdir()):
    add_check(path)
