"""What the suites of whole jobs share: arguments, fresh processes that take turns, and the table of ratios."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("RELIEF", ROOT / "target/release/relief"))
# The Rust and C peers, from suites/peer.rs.
PEER = [ROOT / "bench/target/release/suites", "peer"]
# Each of these holds a library that peers use to so many threads.
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "GDAL_NUM_THREADS", "RAYON_NUM_THREADS")


@dataclass(frozen=True)
class Run:
    """A process that has ended."""

    seconds: float
    """By the wall clock, from its start to its end."""
    processor_seconds: float
    """Of all its threads."""
    result: Any
    """The JSON that it printed, if any."""


def run(command: Sequence[object], threads: int = 1) -> Run:
    """Runs a command on so many cores. It must succeed."""
    cores = sorted(os.sched_getaffinity(0))[-threads:]
    environment = os.environ | dict.fromkeys(THREAD_LIMITS, str(threads))
    pinned = ["taskset", "--cpu-list", ",".join(map(str, cores)), *map(str, command)]
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(pinned, stdout=out, stderr=errors, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            errors.seek(0)
            raise RuntimeError(f"{command} failed: {errors.read().decode()}")
        out.seek(0)
        return Run(seconds, usage.ru_utime + usage.ru_stime, json.loads(out.read() or "null"))


def relief(*arguments: object, threads: int = 1) -> Run:
    """Runs the program, as users build it. Its outputs are new, since only Relief waits for the disk to replace one."""
    for flag, path in pairwise(arguments):
        if flag == "-o":
            Path(str(path)).unlink(missing_ok=True)
    return run([PROGRAM, *arguments, "--json", "--threads", threads], threads)


def peak_bytes(*arguments: object) -> int:
    """The memory of one run of the program. GNU time starts it, since a child of this process inherits its peak."""
    command = ["time", "--format", "%M", PROGRAM, *arguments, "--threads", 1]
    done = subprocess.run(list(map(str, command)), capture_output=True, check=True)
    return 1024 * int(done.stderr.split()[-1])


def self_timed(done: Run) -> Run:
    """The run with the `seconds` that it printed in the place of the process's."""
    return replace(done, seconds=done.result["seconds"])


def python_peer(script: str, *arguments: object) -> Run:
    """Runs a script of `peers/` on one core. It times itself, so that starting Python and importing do not count."""
    done = run([sys.executable, Path(__file__).parent / "peers" / script, *arguments])
    return self_timed(done)


def in_turns(rounds: int, *sides: Callable[[], Run]) -> list[list[Run]]:
    """Each side's runs. In a round each runs once, and they take turns at going first."""
    runs: list[list[Run]] = [[] for _ in sides]
    for round_ in range(rounds):
        for nth in range(len(sides)):
            side = (nth + round_) % len(sides)
            runs[side].append(sides[side]())
    return runs


def seconds(runs: Sequence[Run]) -> list[float]:
    return [each.seconds for each in runs]


def ratios(over: Sequence[float], under: Sequence[float]) -> list[float]:
    """Round by round, which cancels a changing load."""
    return [a / b for a, b in zip(over, under, strict=True)]


def serial_share(on_two_threads: Run) -> float:
    """The percentage of a job's work during which its second thread had nothing to do."""
    idle = 2 * on_two_threads.seconds - on_two_threads.processor_seconds
    return 100 * idle / on_two_threads.processor_seconds


def duration(times: Sequence[float]) -> str:
    """The median of seconds, in words."""
    median = statistics.median(times)
    return f"{median:.2f} s" if median >= 1 else f"{median * 1e3:.0f} ms"


class Suite:
    """One suite's run. `with Suite() as suite:` ends the process with 1 if any answers differed."""

    def __init__(self) -> None:
        parser = argparse.ArgumentParser(prog="bench/run SUITE[/ROWS]")
        parser.add_argument("--rows", default="")
        parser.add_argument("--data", default=os.environ.get("RELIEF_TEST_DATA"))
        parser.add_argument("--file", action="append", default=[], metavar="NAME=PATH")
        self._arguments = parser.parse_args()
        self._folder = tempfile.TemporaryDirectory()
        self._differed = False
        self.folder = Path(self._folder.name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        self._folder.cleanup()
        if error is None:
            sys.exit(int(self._differed))

    def wants(self, name: str) -> bool:
        """Whether the rows of this name were asked for."""
        return self._arguments.rows in name

    def file(self, relative: str) -> Path | None:
        """The real file with this path under the data folder, or the one given in its place."""
        for name, path in (text.split("=", 1) for text in self._arguments.file):
            if relative.endswith(name):
                return Path(path)
        if self._arguments.data and Path(self._arguments.data, relative).exists():
            return Path(self._arguments.data, relative)
        return None

    def row(
        self,
        work: str,
        measured: str,
        figures: Sequence[float],
        *,
        at_least: float | None = None,
        at_most: float | None = None,
    ) -> None:
        """Prints the work, the median of a figure with its range, its goal, and what was measured on each side."""
        median = statistics.median(figures)
        goal = "no goal"
        is_short = False
        if at_least is not None:
            goal = f"at least {at_least:g}"
            is_short = median < at_least
        if at_most is not None:
            goal = f"at most {at_most:g}"
            is_short = median > at_most
        spread = f"({min(figures):.2f} to {max(figures):.2f})" if len(figures) > 1 else ""
        verdict = "SHORT" if is_short else ""
        print(f"{work:<48} {median:>7.2f} {spread:<17} {goal:<13} {verdict:<5}  {measured}", flush=True)

    def tenfold(self, name: str, arguments: Callable[[int], Sequence[object]]) -> list[Run]:
        """Times a command in turns at 1 and at 10 times its usual size, and returns a run of each."""
        commands = [arguments(times) for times in (1, 10)]
        small, large = in_turns(3, *(partial(relief, *command) for command in commands))
        less, more = (peak_bytes(*command) for command in commands)
        memory = f"{more / 1e6:.0f} MB, or {more / less:.1f} times"
        measured = f"{duration(seconds(small))} and {duration(seconds(large))}; {memory}"
        self.row(f"scale: {name} at ten times the size", measured, ratios(seconds(large), seconds(small)), at_most=12)
        return [small[0], large[0]]

    def check(self, agree: bool, comparison: str) -> None:
        """Prints how the answers compared, and fails the run if they did not agree."""
        self._differed |= not agree
        print(f"    answers {'agree' if agree else 'DIFFER'}: {comparison}", flush=True)
