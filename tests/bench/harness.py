"""What a benchmark is made of. run.py finds the functions marked @benchmark in bench_*.py and gives each a Bench.

    @benchmark
    def start_and_exit(bench):
        runs = bench.race(bench.contenders(["loops.c"], ["calls", 0], "plain", "tha"))
        bench.check("added", (runs["tha"].wall - runs["plain"].wall) * 1e3, "ms", at_most=3)
"""

import csv
import dataclasses
import hashlib
import io
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"
SOURCE_ROOT = PROGRAMS.parents[2]
BENCHMARKS = {}


def benchmark(function, *variant):
    """Registers function(bench, *variant), under its name and the variant's."""
    BENCHMARKS["_".join([function.__name__, *variant])] = lambda bench: function(bench, *variant)
    return function


@dataclasses.dataclass
class Command:
    argv: list
    env: dict = dataclasses.field(default_factory=dict)


@dataclasses.dataclass
class Run:
    wall: float  # seconds
    cpu: float  # seconds, with the children's
    memory: int  # peak resident bytes
    directory: Path  # where it ran, empty before: traces are here

    @property
    def output(self):
        return self.directory.with_suffix(".out").read_text(errors="replace")

    @property
    def size(self):
        """Bytes left in the directory. A hard link to a module takes no room."""
        files = (path.stat() for path in self.directory.rglob("*") if path.is_file())
        return sum(status.st_size for status in files if status.st_nlink == 1)

    def remove(self):
        shutil.rmtree(self.directory)
        self.directory.with_suffix(".out").unlink()


class Bench:
    def __init__(self, build, scratch, scale, rounds):
        self.build = build
        self.scratch = scratch  # removed after the benchmark
        self.scale = scale
        self.rounds = rounds
        self.tha = build / "libtha/cli/tha"
        self.runtime = build / "libtha/runtime"
        self.missed = []

    def count(self, full):
        """An input's size under --scale."""
        return max(1, round(full * self.scale))

    # ---- Building ----

    def _cached(self, argv, inputs, suffix=""):
        key = hashlib.sha256(repr(argv).encode() + b"".join(path.read_bytes() for path in inputs)).hexdigest()
        path = self.build / "tests/bench/cache" / key[:16] / (inputs[0].stem + suffix)
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            subprocess.run([*argv, "-o", path], check=True)
        return path

    def compile(self, sources, hooks=None, flags=()):
        """Builds sources (in programs/, or absolute) with hooks None, "empty" (libc's), "clock" or "tha"."""
        sources = [PROGRAMS / source for source in sources]
        compiler = "g++" if any(source.suffix == ".cc" for source in sources) else "gcc"
        common = [compiler, "-O2", "-pthread", "-D_GNU_SOURCE", f"-idirafter{SOURCE_ROOT}/libtha/runtime", *flags]
        instrument = ["-finstrument-functions"] if hooks else []
        objects = [self._cached([*common, *instrument, "-c", source], [source], ".o") for source in sources]
        libraries = []
        if hooks == "clock":
            source = PROGRAMS / "clock-hooks.c"
            libraries = [self._cached(["gcc", "-O2", "-shared", "-fPIC", source], [source], ".so")]
        elif hooks == "tha":
            libraries = [f"-L{self.runtime}", f"-Wl,-rpath,{self.runtime}", "-ltha"]
        return self._cached([*common, *objects, *libraries, "-lm"], objects)

    def contenders(self, sources, arguments, *names, flags=()):
        """The same program as "plain", "empty", "clock", "uftrace", "tha" or "unfolded" (THA_FOLD=0)."""
        hooks = {"plain": None, "empty": "empty", "clock": "clock", "uftrace": "empty", "tha": "tha", "unfolded": "tha"}
        # Without library calls and scheduler events uftrace is at its fastest and smallest.
        prefix = {"uftrace": ["uftrace", "record", "--no-libcall", "--no-event"]}
        env = {"unfolded": {"THA_FOLD": "0", "THA_MAX_SIZE": "16G"}}
        return {
            name: Command([*prefix.get(name, []), self.compile(sources, hooks[name], flags), *arguments], env.get(name, {}))
            for name in names
        }

    # ---- Running ----

    def run(self, command):
        """Runs a Command or an argv once, in a new directory."""
        if not isinstance(command, Command):
            command = Command(command)
        argv = [str(argument) for argument in command.argv]
        directory = Path(tempfile.mkdtemp(dir=self.scratch))
        figures = self.scratch / "figures"
        with open(directory.with_suffix(".out"), "wb") as output:
            result = subprocess.run([self.compile(["measure.c"]), figures, *argv], cwd=directory,
                                    env=os.environ | command.env, stdin=subprocess.DEVNULL, stdout=output,
                                    stderr=subprocess.PIPE, errors="replace", check=False)  # fmt: skip
        if result.returncode:
            raise RuntimeError(f"{' '.join(argv)}: status {result.returncode}: {result.stderr}")
        wall, cpu, memory = figures.read_text().split()
        return Run(float(wall), float(cpu), int(memory), directory)

    def race(self, commands, rounds=None, pick=lambda runs: runs[0]):
        """Runs {name: command} in turn, several times over, so that noise falls on all alike.

        Gives {name: Run}: `pick` of each one's runs sorted by wall time, by default the fastest. Its directory holds
        the files of the last round.
        """
        runs = {name: [] for name in commands}
        for _ in range(rounds or self.rounds):
            for name, command in commands.items():
                if runs[name]:
                    runs[name][-1].remove()
                runs[name].append(self.run(command))
        return {
            name: dataclasses.replace(pick(sorted(own, key=lambda run: run.wall)), directory=own[-1].directory)
            for name, own in runs.items()
        }

    def rows(self, *arguments):
        """The rows of a `tha` report, as dictionaries of text."""
        return list(csv.DictReader(io.StringIO(self.run([self.tha, *arguments, "--format", "csv"]).output)))

    # ---- Printing ----

    def show(self, label, value, unit="", verdict=""):
        digits = 0 if abs(value) >= 100 else 2 if abs(value) >= 0.1 else 4
        print(f"  {label:<58}{value:>12,.{digits}f} {unit:<4}{verdict}".rstrip(), flush=True)

    def check(self, label, value, unit="", at_most=None, at_least=None):
        met = value <= at_most if at_least is None else value >= at_least
        target = f"at most {at_most:g}" if at_least is None else f"at least {at_least:g}"
        self.show(label, value, unit, f"{target:<16}{'ok' if met else 'MISSED'}")
        if not met:
            self.missed.append(label)


def median(runs):
    """A `pick` for Bench.race, for contenders whose fastest run is a fluke."""
    return runs[len(runs) // 2]
