"""Thinks of each number from 1 to 100 in turn, and answers the program's guesses."""

import re
import sys

GIVE_UP = 120


def hear() -> tuple[str, list[int], list[str]]:
    """A message from labcheck: its word, its numbers and its lines."""
    head = sys.stdin.readline()
    if not head:
        sys.exit()
    word, count, *numbers = head.split()
    return word, [int(number) for number in numbers], [input() for _ in range(int(count))]


def ask(command: str) -> tuple[str, str]:
    print(command, flush=True)
    state, _, lines = hear()
    return state, "\n".join(lines)


def play(secret: int, most_guesses: int) -> None:
    for guesses in range(1, GIVE_UP):
        state, printed = ask("read")
        numbers = re.findall(r"\b[0-9]{1,9}\b", printed)
        if state in ("crashed", "stopped"):
            return  # labcheck charges that itself.
        if state == "ended" or not numbers:
            print("fault finds The program does not make its next guess")
            return
        guess = int(numbers[-1])
        if guess == secret:
            ask("send yes")
            if ask("read")[0] == "running":
                print("fault finds The program goes on after yes")
                print("explain-ending")
            print("pass finds")
            print("pass few-guesses")
            if guesses > most_guesses:
                print("fault few-guesses Too many guesses")
                print(f"message it took {guesses} guesses to find {guess}")
            return
        ask("send higher" if secret > guess else "send lower")
    print("fault finds The program never finds the number")
    print(f"message the number was {secret}")
    print("explain-ending")


print("referee 1 scripts", flush=True)
while True:
    job, job_numbers, script = hear()
    if job == "script":
        print(f"line {job_numbers[1] % 100 + 1}")
    elif script:  # Shrinking also tries a script with no lines.
        play(int(script[0]), int(ask("setting most_guesses")[1]))
    print("done", flush=True)
