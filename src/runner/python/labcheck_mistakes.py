"""Gives a syntax error a code, from its class and its line, and never from its message.

Python has one class for most of them. So the usual repairs are tried on the line, and the one that
gets the parser past it names the mistake. `src/language/python/mistakes.rs` has each code's sentence.
"""

from __future__ import annotations

import ast
import keyword
import re
import warnings
from collections.abc import Iterator

# A comment, a whole string, or a quote that starts none.
TEXT = re.compile(
    r"""#.*|(?:\b[rRbBfFuU]{1,2})?(?:('{3}|"{3})(?:\\[\s\S]|[^\\])*?\1"""
    r"""|(?!'{3}|"{3})(['"])(?:\\[\s\S]|[^\\\n])*?\2)|(['"])"""
)
OPEN_QUOTE = "\0"
EQUALS = r"(?<![-+*/%=!<>:])=(?!=)"
REPAIRS = [
    ("else-if", r"^(\s*)(else\s*if|elsif)\b", r"\1elif"),
    ("else-condition", r"^(\s*else)\b[^:]*[^:\s][^:]*:?", r"\1:"),
    ("colon", r"^(\s*(if|elif|else|for|while|def|class|try|except|finally|with)\b.*?);?$", r"\1:"),
    ("reversed-comparison", r"=([<>])", r"\1="),
    ("equals", rf"(?:^\s*(?:if|elif|while|return|assert)\b)(.*?){EQUALS}", r"\g<0>="),
    ("print", r"^(\s*print)(\s+[^(\s].*|\".*)", r"\1(\2)"),
    ("logic", r"&&|\|\|", " and "),
    ("logic", r"!(?!=)", " not "),
    ("increment", r"(\+\+|--);?$", " += 1"),
    ("lone-else", r"^(\s*)(else\b|elif\b[^:]*)", r"\1if x"),
    ("keyword", rf"^(\s*)({'|'.join(keyword.kwlist)})(?=\s*{EQUALS})", r"\1x"),
]
GAP = re.compile(r'(?<=[\w")\]])\s+(?=[\w"])|(?<=[\d")])(?=[a-zA-Z_])|(?<=\w)(?=")')
# Each repair parses the whole file.
MAX_GAPS = 20
MAX_LINE_LENGTH = 1000


def without_text(source: str) -> str:
    """The same lines with no comments, and with nothing in their strings."""

    def emptied(found: re.Match[str]) -> str:
        if found[0].startswith("#"):
            return ""
        breaks = "\n" * found[0].count("\n")
        return OPEN_QUOTE if found[3] else f'"""{breaks}"""' if breaks else '" "'

    return TEXT.sub(emptied, source)


def first_bad_line(lines: list[str]) -> int:
    """Counts from 0, and is past the end if they parse."""
    try:
        ast.parse("\n".join(lines))
    except SyntaxError as error:
        return (error.lineno or 1) - 1
    except (ValueError, RecursionError, MemoryError):
        return 0
    return len(lines)


def bracket_mistake(lines: list[str], at: int) -> str | None:
    opened: list[tuple[str, int]] = []
    for number, line in enumerate(lines):
        for sign in re.findall(r"[][(){}]", line):
            if sign in "([{":
                opened.append((sign, number))
            elif not opened:
                return "extra-bracket" if number == at else None
            elif opened[-1][0] + sign in ("()", "[]", "{}"):
                opened.pop()
            else:
                return "open-bracket" if opened[-1][1] <= at else None
    return "open-bracket" if opened and opened[0][1] <= at else None


def repairs(line: str) -> Iterator[tuple[str, str]]:
    for code, pattern, replacement in REPAIRS:
        yield code, re.sub(pattern, replacement, line)
    for gap in list(GAP.finditer(line))[:MAX_GAPS]:
        for sign in ",+_":
            yield "side-by-side", line[: gap.start()] + sign + line[gap.end() :]
    if not keyword.iskeyword(re.split(r"\W", line.strip())[0]):
        yield "target", re.sub(rf"^(\s*)[^=]+?{EQUALS}", r"\1x =", line)


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def code_of(error: SyntaxError, source: str) -> str:
    if isinstance(error, TabError):
        return "TabError"
    lines = [line.rstrip(" \t") for line in without_text(source).split("\n")]
    at = min((error.lineno or 1), len(lines)) - 1
    line = lines[at]
    if isinstance(error, IndentationError):
        above = next((it for it in reversed(lines[:at]) if it), "")
        is_empty = above.endswith(":") and indentation(line) <= indentation(above)
        is_last = line.endswith(":") and not any(lines[at + 1 :])
        return "empty-block" if is_empty or is_last else "IndentationError"
    if OPEN_QUOTE in line:
        return "open-string"
    if any(not sign.isascii() and not f"a{sign}".isidentifier() for sign in line):
        return "odd-character"
    brackets = bracket_mistake(lines, at)
    if brackets:
        return brackets
    warnings.simplefilter("ignore")
    if first_bad_line(lines) > at:
        # It parses, so the mistake is inside a string, or in where a statement stands.
        found = re.match(r"\s*(return|break|continue)\b", line)
        is_at_word = found and error.offset == found.start(1) + 1
        return found[1] if found and is_at_word else "SyntaxError"
    for code, repaired in repairs(line) if len(line) <= MAX_LINE_LENGTH else ():
        if repaired != line and first_bad_line([*lines[:at], repaired, *lines[at + 1 :]]) > at:
            return code
    return "SyntaxError"
