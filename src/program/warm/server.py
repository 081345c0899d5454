"""Runs a script again and again, each time in a fork of one interpreter.

Usage: server.py FOLDER SCRIPT. The protocol is in src/os/process/server.rs.
"""

from __future__ import annotations

import _ast
import _thread
import atexit
import gc
import io
import os
import resource
import sys
import types

# `typing` is slow to import, and each fork would pay for its size.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from _typeshed import TraceFunction as Tracer

# Importing these has no effect but to make them ready.
HARMLESS = """
    abc array bisect cmath collections copy dataclasses datetime decimal enum fractions functools
    graphlib heapq itertools json math numbers numpy operator pprint queue random re signal
    statistics string struct textwrap threading time typing
"""


def imports_of(source: bytes) -> set[str]:
    names = set()
    nodes: list[object] = [compile(source, "", "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)]
    for node in nodes:
        if isinstance(node, _ast.Import):
            names.update([alias.name for alias in node.names])
        elif isinstance(node, _ast.ImportFrom) and node.module and not node.level:
            names.add(node.module)
        else:
            nodes.extend(getattr(node, "body", []))
    return names


def prepare(script: str) -> types.CodeType:
    """Does what is the same for each run, up to the script's first statement."""
    # From 3.9 on, a script knows itself by a path from the root.
    path = os.path.join(os.getcwd(), script) if sys.version_info >= (3, 9) else script
    with open(path, "rb") as file:
        source = file.read()
    home = os.path.dirname(os.path.realpath(script))
    if sys.path[0] == os.path.dirname(os.path.realpath(__file__)):
        sys.path[0] = home

    users = [home, *map(os.path.abspath, os.environ.get("PYTHONPATH", home).split(os.pathsep))]
    whole_path, sys.path = sys.path, [folder for folder in sys.path if folder not in users]
    if b"sys.path" not in source:
        for name in sorted(imports_of(source).intersection(HARMLESS.split())):
            try:
                __import__(name)
            except ImportError:
                pass
    sys.path = whole_path
    for folder in filter(os.path.isdir, users):
        for entry in os.listdir(folder):
            name, _, extension = entry.partition(".")
            is_module = extension.endswith(("py", "pyc", "so"))
            is_package = os.path.exists(os.path.join(folder, entry, "__init__.py"))
            if name in sys.modules and name != "__main__" and (is_module or is_package):
                sys.exit(f"{entry} would hide a module that is loaded already")
    return compile(source, path, "exec", dont_inherit=True)


def new_main(path: str) -> types.ModuleType:
    """Made in the fork, since a frozen module would keep its globals from being finalised."""
    main = types.ModuleType("__main__")
    loader = type(globals()["__loader__"])("__main__", path)
    vars(main).update(__loader__=loader, __file__=path, __cached__=None)
    vars(main).update(__builtins__=__builtins__, __annotations__={})
    return main


def serve(folder: str) -> list[bytes]:
    """Returns only in a fork, with the fields of its request."""
    requests = os.open(os.path.join(folder, "requests"), os.O_RDONLY)
    replies = os.open(os.path.join(folder, "replies"), os.O_WRONLY)
    # A collection in a fork would otherwise copy every page that holds an object.
    gc.collect()
    gc.freeze()
    os.write(replies, b"0 0 0")
    while True:
        request = os.read(requests, 4096)
        if not request:
            os._exit(0)
        child = os.fork()
        if child == 0:
            os.close(requests)
            os.close(replies)
            return request.split(b"\0")
        _, status, usage = os.wait4(child, 0)
        microseconds = (usage.ru_utime + usage.ru_stime) * 1e6
        os.write(replies, b"%d %d %d" % (status, microseconds, usage.ru_maxrss))


def record_edges(path: str, target: bytes) -> None:
    """Counts the steps from line to line, for a file laid out as src/program/trace/mod.rs says."""
    counts: dict[int, int] = {}

    def on_call(frame: types.FrameType, _event: str, _argument: object) -> Tracer | None:
        previous = 0

        def on_line(frame: types.FrameType, _event: str, _argument: object) -> Tracer:
            nonlocal previous
            line = frame.f_lineno or 0
            edge, previous = previous << 16 ^ line, line
            counts[edge] = counts.get(edge, 0) + 1
            return on_line

        return on_line if frame.f_code.co_filename == path else None

    def save() -> None:
        numbers = [len(counts), 0, 0]
        for edge, count in list(counts.items()):
            numbers += [0, edge, count]
        with open(target, "wb") as file:
            file.write(b"".join([number.to_bytes(8, sys.byteorder) for number in numbers]))

    atexit.register(save)
    if "threading" in sys.modules:
        sys.modules["threading"].settrace(on_call)
    sys.settrace(on_call)


def has_loose_ends() -> bool:
    """Whether taking the interpreter apart might run code or write output."""
    kinds = set(map(type, gc.get_objects()))
    kinds -= {io.BufferedReader, io.BytesIO, io.StringIO}
    return "ctypes" in sys.modules or any(hasattr(kind, "__del__") for kind in kinds)


def leave(status: int) -> None:
    """Exits, and where nothing could tell, without the slow part."""
    if _thread._count() == 0 and 0 <= status < 256:
        atexit._run_exitfuncs()
        try:
            if (sys.stdout, sys.stderr) == (
                sys.__stdout__,
                sys.__stderr__,
            ) and not has_loose_ends():
                sys.stdout.flush()
                sys.stderr.flush()
                os._exit(status)
        except (AttributeError, OSError, ValueError):
            pass
    sys.exit(status)


def run() -> None:
    _, folder, script = sys.argv
    code = prepare(script)
    seconds, trace, *arguments = serve(folder)

    sys.argv[:] = [script, *map(os.fsdecode, arguments)]
    main = sys.modules["__main__"] = new_main(code.co_filename)
    if seconds and resource.getrlimit(resource.RLIMIT_CPU)[1] == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_CPU, (int(seconds), int(seconds)))
    # `random` sees to this itself.
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()
    if trace:
        record_edges(code.co_filename, trace)

    status = 0
    try:
        exec(code, vars(main))  # noqa: S102
    except SystemExit as error:
        if not isinstance(error.code, (int, type(None))):
            raise
        status = error.code or 0
    except Exception as error:  # noqa: BLE001
        error.__traceback__ = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error, error.__traceback__)
        status = 1
    leave(status)


run()
