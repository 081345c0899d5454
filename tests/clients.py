"""Shows that real judge clients, calling stonemill, accept a right solution and reject a wrong one
on the tests that it has added, and that problemtools takes the packages that it builds.

`.ci/clients` installs the clients and runs this.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

PACKAGE: Path = Path(__file__).resolve().parent.parent / "data" / "fibonaccinim"
RIGHT: Path = Path("submissions/accepted/table.cpp")
WRONG: Path = Path("submissions/wrong_answer/wraps.cpp")
# What stonemill says of the wrong solution. Seeing it proves that the client ran our checker.
VERDICT: str = '(input 512559680): expected "First win", found "Second win"'

# oj has no switch for its update check, which goes to the network.
OJ: str = """
import onlinejudge_command.update_checking as updates
updates.run = lambda: True
from onlinejudge_command.main import main
main()
"""

CHECKER: str = """
import sys
output, answer = (open(path, "rb").read().split() for path in sys.argv[2:])
sys.exit(output != answer)
"""

# It is right only on short arrays.
SHORT: str = r"""
#include <stdio.h>
int main(void) {
    int cases, n;
    scanf("%d", &cases);
    for (int number = 1; number <= cases; number++) {
        long long best = -1000000000, sum = 0, a;
        scanf("%d", &n);
        for (int i = 0; i < n; i++) {
            scanf("%lld", &a);
            sum = (sum > 0 ? sum : 0) + a;
            if (i < 10 && sum > best) best = sum;
        }
        printf("Case %d: %lld\n", number, best);
    }
}
"""


def expect(command: list[str], succeeds: bool, *phrases: str) -> None:
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    missing = [phrase for phrase in phrases if phrase not in result.stdout]
    if (result.returncode == 0) != succeeds or missing:
        sys.exit(f"{result.stdout}\n{command} exited with {result.returncode}; missing: {missing}")


def try_problemtools(scratch: Path) -> None:
    package = Path(shutil.copytree(PACKAGE, scratch / PACKAGE.name))
    # The wrong solution can fail only on tests that stonemill adds, after it has fixed an answer.
    shutil.rmtree(package / "data" / "secret")
    (package / "data" / "sample" / "1.ans").write_text("wrong\n")
    audit = ["stonemill", "audit", "hdu2516", str(package), "--submissions"]
    expect([*audit, "--fix", "--strengthen", str(package)], False, "fixed: ", "1 wrong ones pass")
    expect(audit, True, "right and strong")
    verify = ["verifyproblem", str(package), "-p", "config", "validators", "data", "submissions"]
    expect(verify, True, "table.cpp (C++) OK: AC", "wraps.cpp (C++) OK: WA", "0 errors")

    shutil.copy(package / WRONG, package / RIGHT.parent)
    (package / "data" / "secret" / "bad.in").write_text("05\n0\n")
    (package / "data" / "secret" / "bad.ans").write_text("Second win\n")
    expect(verify, False, "wraps.cpp (C++) got WA", VERDICT, "leading zero")


def try_built_packages(scratch: Path) -> None:
    """A package of `build` must stand on its own validator, so the description is not in it."""
    source = PACKAGE.parent / "max-sum"
    grouped = scratch / "grouped.mill"
    grouped.write_text((source / "problem.mill").read_text() + "limits small:\n  n <= 10\n")
    checker = scratch / "checker.py"
    checker.write_text(CHECKER)
    short = scratch / "short.c"
    short.write_text(SHORT)
    programs = ["--reference", str(source / "right.cpp"), "--wrong", str(source / "wrong.cpp")]
    programs += ["--samples", str(source / "sample.in"), "--duration", "3s", "--tests", "16"]
    for name, problem, more, phrase in [
        ("plain", source / "problem.mill", [], "wrong.cpp (C++) OK: WA"),
        ("grouped", grouped, ["--checker", str(checker), "--wrong", str(short)], "OK: AC (50)"),
    ]:
        package = str(scratch / name)
        expect(["stonemill", "build", str(problem), "-o", package, *programs, *more], True, "Wrote")
        verify = ["verifyproblem", package, "-p", "config", "validators", "data", "submissions"]
        expect(verify, True, "right.cpp (C++) OK: AC", phrase, "0 errors")


def try_oj(scratch: Path) -> None:
    program = str(scratch / "solution")
    tests = scratch / "test"
    tests.mkdir()
    (tests / "sample-1.in").write_text("2\n0\n")
    (tests / "sample-1.out").write_text("Second win\n")
    expect(["stonemill", "audit", "hdu2516", str(tests), "--strengthen", str(tests)], False, "Wrote")
    test = [sys.executable, "-c", OJ, "test", "--command", program, "--directory", str(tests)]
    test += ["--judge-command", "stonemill check hdu2516"]
    for source, succeeds, phrase in [(RIGHT, True, "test success"), (WRONG, False, VERDICT)]:
        expect(["c++", "-O2", "-o", program, str(PACKAGE / source)], True)
        expect(test, succeeds, phrase)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        try_problemtools(Path(scratch))
        try_built_packages(Path(scratch))
        try_oj(Path(scratch))
    print("problemtools and oj accept the right solution and reject the wrong one")


if __name__ == "__main__":
    main()
