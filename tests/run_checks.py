#!/usr/bin/env python3
"""Run the cases of GstCheck programs on all cores, a few to a process."""

from __future__ import annotations

import argparse
import enum
import fnmatch
import os
import re
import shlex
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

EXIT_SKIPPED = 77
EXIT_NEEDS_NEW_PROCESS = 78
LISTING_PREFIX = "Test: "
SLOWEST_SHOWN = 5
STARTED = re.compile(r"^(?=\S+: CUDAVISION_TEST_SEED=)", re.MULTILINE)
PASSED = re.compile(r"^PASSED in ([0-9]+) ms$", re.MULTILINE)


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

    def matches(self, patterns: list[str]) -> bool:
        return any(fnmatch.fnmatch(str(self), pattern) for pattern in patterns)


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


def run_process(cases: list[Case], wrapper: list[str], timeout: float) -> list[Result]:
    """Return the results of at least the first case. A process ends when one does not pass."""
    # Listing has brought the registry up to date. Without a fork, a skip's status gets out.
    names = ",".join(case.name for case in cases)
    variables = {"GST_CHECKS": names, "CK_FORK": "no", "GST_REGISTRY_UPDATE": "no"}
    status, output = execute([*wrapper, str(cases[0].program)], variables, timeout)
    if status < 0:
        output += f"killed by signal {-status}\n"

    results = []
    for case, text in zip(cases, STARTED.split(output)[1:] or [output], strict=False):
        passed = PASSED.search(text)
        verdict = Verdict.PASSED if passed else Verdict.FAILED
        results.append(Result(case, verdict, int(passed[1]) / 1000 if passed else 0, text))

    # A sanitizer may fail the process after its last case has passed.
    last = results[-1]
    if status == EXIT_NEEDS_NEW_PROCESS and last.verdict is Verdict.FAILED and len(results) > 1:
        results.pop()
    elif status not in (0, EXIT_NEEDS_NEW_PROCESS):
        verdict = Verdict.SKIPPED if status == EXIT_SKIPPED else Verdict.FAILED
        results[-1] = Result(last.case, verdict, last.seconds, last.output)
    return results


def run_batch(cases: list[Case], wrapper: list[str], timeout: float) -> list[Result]:
    results: list[Result] = []
    while len(results) < len(cases):
        results += map(report, run_process(cases[len(results) :], wrapper, timeout))
    return results


def split(cases: list[Case], size: int) -> list[list[Case]]:
    """Deal each program's cases out, since its neighbouring ones tend to be equally slow."""
    batches = []
    for program in dict.fromkeys(case.program for case in cases):
        own = [case for case in cases if case.program == program]
        count = -(-len(own) // size)
        batches += [own[first::count] for first in range(count)]
    return batches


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
    parser.add_argument("--exclude", action="append", default=[], help="leave out cases like this")
    parser.add_argument("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument(
        "--batch", type=int, default=6, help="cases to a process, which must start CUDA anew"
    )
    parser.add_argument(
        "--long", action="store_true", help="more random trials on a GPU, and more cards' kernels"
    )
    parser.add_argument("--timeout", type=float, help="seconds for one process (300; long: 3000)")
    parser.add_argument("--wrapper", default="", help="a command to run cases under")
    parser.add_argument("--list", action="store_true", help="only name the cases")
    arguments = parser.parse_args()
    arguments.timeout = arguments.timeout or (3000 if arguments.long else 300)
    return arguments


def main() -> int:
    arguments = parse_arguments()
    if arguments.long:
        os.environ["CUDAVISION_TEST_LONG"] = "1"
    patterns = arguments.match or ["*"]
    cases: list[Case] = []
    results: list[Result] = []
    for program in (program for path in arguments.paths for program in find_programs(path)):
        listed, output = list_cases(program, arguments.timeout)
        if not listed:
            results.append(report(Result(Case(program, "--list-tests"), Verdict.FAILED, 0, output)))
        cases += [c for c in listed if c.matches(patterns) and not c.matches(arguments.exclude)]
    if arguments.list:
        print(*cases, sep="\n")
        return 1 if results else 0

    wrapper = shlex.split(arguments.wrapper)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for batch in pool.map(
            lambda batch: run_batch(batch, wrapper, arguments.timeout),
            split(cases, arguments.batch),
        ):
            results += batch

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
