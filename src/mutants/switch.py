# Turns one mutant on, or records which ones a run reaches. This goes before the program's own
# text, so it binds few names. The program's last argument is as switch.rs says.


def _stonemill_start() -> "tuple[list[bool], bool]":
    import atexit
    import os
    import signal
    import sys

    count, chosen, milliseconds = map(int, sys.argv.pop().split(","))
    on = [chosen < 0] * count

    def report() -> None:
        reached = [b" %d" % mutant for mutant in range(count) if not on[mutant]]
        os.write(2, b"\nstonemill-reached" + b"".join(reached) + b"\n")

    if chosen < 0:
        atexit.register(report)
    else:
        on[chosen] = True
        if hasattr(signal, "setitimer"):
            signal.setitimer(signal.ITIMER_PROF, milliseconds / 1000)
    return on, chosen >= 0


_stonemill_on, _stonemill_chosen = _stonemill_start()


def _stonemill_reach(mutant: int, differs: object = None) -> bool:
    try:
        _stonemill_on[mutant] = callable(differs) and not differs()
    except Exception:  # noqa: BLE001
        _stonemill_on[mutant] = False
    return False


def as_int32(value: object) -> object:
    return (value + 2**31) % 2**32 - 2**31 if type(value) is int else value
