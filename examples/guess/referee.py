"""Thinks of each number from 1 to 100 in turn, and answers the program's guesses."""

import re

from labcheck_referee import Run, serve, setting

GIVE_UP = 120


def judge(run: Run) -> None:
    if not run.script:  # Shrinking also tries a script with no lines.
        return
    secret = int(run.script[0])
    for guesses in range(1, GIVE_UP):
        numbers = re.findall(r"\b[0-9]{1,9}\b", run.read())
        if run.cut_off():
            return  # labcheck charges that itself.
        if run.ended() or not numbers:
            run.fault("finds", "The program does not make its next guess")
            return
        guess = int(numbers[-1])
        if guess == secret:
            run.send("yes")
            run.read()
            if not run.ended():
                run.fault("finds", "The program goes on after yes")
                run.explain_ending()
            run.passed("finds")
            run.passed("few-guesses")
            if guesses > int(setting("most_guesses")):
                message = f"it took {guesses} guesses to find {guess}"
                run.fault("few-guesses", "Too many guesses", message)
            return
        run.send("higher" if secret > guess else "lower")
    run.fault("finds", "The program never finds the number", f"the number was {secret}")
    run.explain_ending()


serve(judge, script=lambda index, dice: [index % 100 + 1])
