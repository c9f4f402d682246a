#!/usr/bin/env python3
"""Run each case of GstCheck programs in a process of its own, on all cores."""

from __future__ import annotations

import argparse
import enum
import fnmatch
import os
import shlex
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

EXIT_SKIPPED = 77
LISTING_PREFIX = "Test: "
SLOWEST_SHOWN = 5


class Verdict(enum.Enum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Case:
    program: Path
    name: str

    def __str__(self) -> str:
        return f"{self.program.name.removeprefix('test-')}/{self.name}"


@dataclass(frozen=True)
class Result:
    case: Case
    verdict: Verdict
    seconds: float
    output: str


def find_programs(path: Path) -> list[Path]:
    """Return a program itself, or the test-* programs under a directory."""
    if not path.is_dir():
        return [path.resolve()]
    found = sorted(path.resolve().rglob("test-*"))
    return [file for file in found if file.is_file() and os.access(file, os.X_OK)]


def execute(command: list[str], variables: dict[str, str], timeout: float) -> tuple[int, str]:
    """Return a command's status and output."""
    try:
        process = subprocess.run(
            command,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=timeout,
            check=False,
        )
    except subprocess.TimeoutExpired as expired:
        output = (expired.stdout or b"").decode(errors="replace")
        return 1, f"{output}timed out after {timeout:g} s\n"
    except OSError as error:
        return 1, f"{error}\n"
    return process.returncode, process.stdout.decode(errors="replace")


def list_cases(program: Path, timeout: float) -> tuple[list[Case], str]:
    """Return a program's cases, and what it printed."""
    _, output = execute([str(program), "--list-tests"], {"GST_CHECKS": "*"}, timeout)
    lines = [line for line in output.splitlines() if line.startswith(LISTING_PREFIX)]
    return [Case(program, line.removeprefix(LISTING_PREFIX)) for line in lines], output


def run_case(case: Case, wrapper: list[str], timeout: float) -> Result:
    # Listing has brought the registry up to date. Without a fork, a skip's status gets out.
    variables = {"GST_CHECKS": case.name, "CK_FORK": "no", "GST_REGISTRY_UPDATE": "no"}
    start = time.monotonic()
    status, output = execute([*wrapper, str(case.program)], variables, timeout)
    verdict = {0: Verdict.PASSED, EXIT_SKIPPED: Verdict.SKIPPED}.get(status, Verdict.FAILED)
    if status < 0:
        output += f"killed by signal {-status}\n"
    return Result(case, verdict, time.monotonic() - start, output)


def report(result: Result) -> Result:
    if result.verdict is Verdict.FAILED:
        print(f"FAIL {result.case}\n{result.output}", flush=True)
    elif result.verdict is Verdict.SKIPPED:
        reason = result.output.rpartition("SKIP: ")[2].strip()
        print(f"SKIP {result.case}: {reason}", flush=True)
    return result


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="programs, or directories of them")
    parser.add_argument(
        "-k", "--match", action="append", help="run only cases like this, such as 'blur/box*'"
    )
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--timeout", type=float, default=180, help="seconds for one case")
    parser.add_argument("--wrapper", default="", help="a command to run cases under")
    parser.add_argument("--list", action="store_true", help="only name the cases")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    patterns = arguments.match or ["*"]
    cases: list[Case] = []
    results: list[Result] = []
    for program in (program for path in arguments.paths for program in find_programs(path)):
        listed, output = list_cases(program, arguments.timeout)
        if not listed:
            results.append(report(Result(Case(program, "--list-tests"), Verdict.FAILED, 0, output)))
        cases += [case for case in listed if any(fnmatch.fnmatch(str(case), p) for p in patterns)]
    if arguments.list:
        print(*cases, sep="\n")
        return 1 if results else 0

    wrapper = shlex.split(arguments.wrapper)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results += pool.map(lambda case: report(run_case(case, wrapper, arguments.timeout)), cases)

    print("Slowest:")
    for result in sorted(results, key=lambda result: -result.seconds)[:SLOWEST_SHOWN]:
        print(f"{result.seconds:7.1f} s  {result.case}")
    counts = Counter(result.verdict for result in results)
    print(", ".join(f"{counts[verdict]} {verdict.value}" for verdict in Verdict))
    if counts[Verdict.FAILED] or not results:
        return 1
    return 0 if counts[Verdict.PASSED] else EXIT_SKIPPED


if __name__ == "__main__":
    sys.exit(main())
