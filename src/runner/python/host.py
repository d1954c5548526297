"""The fast way: `host.py MAIN` forks for each request on the socket that is standard input."""

from __future__ import annotations

import atexit
import builtins
import gc
import json
import os
import signal
import socket
import sys
import types
from typing import NoReturn

from labcheck_pins import begin, flush, pin, replace


def run(code: types.CodeType, args: list[str]) -> NoReturn:
    begin()
    module = types.ModuleType("__main__")
    replace(module, __file__=code.co_filename, __builtins__=builtins)
    sys.modules["__main__"], sys.argv = module, [os.path.basename(code.co_filename), *args]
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
    atexit._run_exitfuncs()
    flush()
    # Closes the files that the program left open.
    module.__dict__.clear()
    gc.collect()
    flush()
    os._exit(status & 0xFF)


def serve(main: str) -> None:
    with open(main, "rb") as source:
        code = compile(source.read(), main, "exec", dont_inherit=True)
    pin()
    sys.path[0] = os.path.dirname(main)
    # The warning that time is up goes to the whole group, and must not end a run before it flushes.
    signal.signal(signal.SIGXCPU, signal.SIG_IGN)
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


if __name__ == "__main__":
    serve(sys.argv[1])
