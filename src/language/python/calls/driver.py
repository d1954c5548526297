"""The driver of [calls]: reads steps, makes the calls, and writes what comes back.

It knows no expected answer. calls/script.rs has the protocol, and driver.rs adds the table.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping
from collections.abc import Set as AbstractSet
from enum import Enum
from itertools import islice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, ModuleType
    from typing import Any

# A list may hold itself, and an iterator may never end.
MAX_DEPTH = 12
MAX_ITEMS = 100_000
ESCAPES = {byte: f"%{byte:02x}" for byte in range(256) if not 32 < byte < 127 or byte == 37}
REQUEST = sys.stdin.read()
OUT = sys.stdout

names: dict[str, Any] = {}
slots: dict[int, object] = {}
getters: list[tuple[int, Row]] = []


class Row:
    """One callable. `code` calls it on `args`, and its owner must have what it `needs`."""

    def __init__(
        self, owner: str, needs: str, code: str, is_method: int, returns: int, results: list[int], valid: str
    ) -> None:
        self.owner, self.needs, self.code, self.valid = owner, needs, code, valid
        self.is_method, self.returns, self.results = is_method, returns, results
        self.compiled: CodeType | None = None

    def is_missing(self, args: list[Any]) -> bool:
        """Python's own `sum` or `__str__` must not stand in for the student's."""
        if not self.owner:
            return self.needs not in names
        owner = args[0] if self.is_method else names.get(self.owner)
        if self.needs == "__str__":
            return all(getattr(type(owner), it) is getattr(object, it) for it in ("__str__", "__repr__"))
        if owner is None or not self.needs:
            return owner is None
        return not (hasattr(type(owner), self.needs) or hasattr(owner, self.needs))

    def call(self, args: list[Any]) -> object:
        if self.compiled is None:
            try:
                self.compiled = compile(self.code, "call", "eval")
            except SyntaxError:
                self.compiled = compile(self.code, "call", "exec")
        return eval(self.compiled, names, {"args": args})


def unescaped(word: str) -> str:
    first, *rest = word.split("%")
    return (first.encode() + b"".join(bytes.fromhex(it[:2]) + it[2:].encode() for it in rest)).decode()


def escaped(kind: str, text: str) -> str:
    return kind + text.encode(errors="replace").decode("latin-1").translate(ESCAPES)


def read(word: str, words: Iterator[str]) -> Any:
    kind, rest = word[0], word[1:]
    if kind == "i":
        return int(rest)
    if kind == "s":
        return unescaped(rest)
    if kind in "lue":
        items = [read(next(words), words) for _ in range(int(rest))]
        return items if kind == "l" else tuple(items) if kind == "u" else set(items)
    if kind == "m":
        parts = [read(next(words), words) for _ in range(2 * int(rest))]
        return dict(zip(parts[::2], parts[1::2]))
    if kind == "o":
        return slots[int(rest)]
    if kind == "v":
        next(words)
        enums = (it for it in names.values() if isinstance(it, type) and issubclass(it, Enum))
        return {name: it[name] for it in enums for name in it.__members__}[unescaped(rest)]
    if kind == "k":
        body = unescaped(rest)
        return eval(f"lambda {'a, b' if 'b' in body else 'a'}: {body}")
    return float(rest) if kind == "d" else {"n": None, "t": True, "f": False}[kind]


def written(value: Any, depth: int = 0, objects: int = 0) -> str:
    if value is None or isinstance(value, bool):
        return "n" if value is None else "t" if value else "f"
    if isinstance(value, Enum):
        return escaped("v", value.name) + " n"
    if isinstance(value, int):
        # Python refuses to write a very long number in decimal.
        bits = value.bit_length()
        return f"i{value:d}" if bits < 120 else f"x{value:d}" if bits < 10_000 else f"x{value:#x}"
    if isinstance(value, str):
        return escaped("s", value)
    if depth == MAX_DEPTH:
        return "x..."
    own = [(at, it) for at, it in getters if isinstance(value, names.get(it.owner, ()))]
    if own:
        # Objects that return each other are described two deep.
        fields = [f"s{at} {described(it, value, depth, objects)}" for at, it in own if objects < 2]
        return " ".join([f"r{len(fields)}", escaped("s", type(value).__name__), *fields])
    if isinstance(value, Mapping):
        parts = [written(part, depth + 1, objects) for entry in value.items() for part in entry]
        return " ".join([f"m{len(parts) // 2}", *parts])
    if hasattr(value, "tolist"):
        return written(value.tolist(), depth + 1, objects)
    if isinstance(value, Iterable):
        kind = "u" if isinstance(value, tuple) else "e" if isinstance(value, AbstractSet) else "l"
        parts = [written(part, depth + 1, objects) for part in islice(value, MAX_ITEMS)]
        return " ".join([f"{kind}{len(parts)}", *parts])
    if type(value) in names.values():
        return "r0 " + escaped("s", type(value).__name__)
    if hasattr(value, "__float__") and not isinstance(value, complex):
        return f"d{float(value)!r}"
    return escaped("x", repr(value).split(" at 0x")[0])


def described(getter: Row, value: object, depth: int, objects: int) -> str:
    try:
        return written(getter.call([value]), depth + 1, objects + 1)
    except Exception:  # noqa: BLE001
        return "x..."


def thrown(error: Exception, files: list[str]) -> str:
    places, trace = [], error.__traceback__
    while trace:
        file = trace.tb_frame.f_code.co_filename.replace("\\", "/").rpartition("/")[2]
        places += [(file, trace.tb_lineno)] * (file in files)
        trace = trace.tb_next
    # In which call a recursion stops depends on how deep the driver is.
    places = [min(places[len(places) // 2 :])] if len(places) > 100 else places
    file, line = places[-1] if places else ("", 0)
    types = " ".join(it.__name__ for it in type(error).__mro__)
    message = "" if isinstance(error, RecursionError) else str(error).split(" at 0x")[0][:400]
    return f"threw {written(types)} {written(message)} {written(file)} i{line}"


def answer(step: str, rows: list[Row], files: list[str]) -> str:
    words = iter(step.split())
    row, slot = rows[int(next(words))], int(next(words))
    try:
        args = [read(word, words) for word in words]
    except KeyError:
        return "skipped"
    try:
        if row.is_missing(args):
            return "missing"
        if row.valid and not eval(row.valid, names)(*args):
            return "skipped"
        result = row.call(args)
        if result is not None:
            slots[slot] = result
        values = [result if row.returns else None, *(args[at] for at in row.results)]
        return " ".join(["returned", *map(written, values)])
    except MemoryError:
        raise
    except Exception as error:  # noqa: BLE001
        return thrown(error, files)


def serve(modules: list[ModuleType], files: list[str], rows: list[Row]) -> None:
    for module in reversed(modules):
        names.update(vars(module))
    head, *rest = REQUEST.split(" ")
    getters.extend((int(at), rows[int(at)]) for at in rest[: int(head)])
    OUT.write("\1labcheck:ready\n")
    for step in " ".join(rest[int(head) :]).split(";")[:-1]:
        # If a call never ends, the replies before it say which one that was.
        OUT.flush()
        OUT.write(f"\1labcheck:{answer(step, rows, files)}\n")
    OUT.flush()
