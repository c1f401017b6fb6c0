"""Seeded properties: generated programs against a model, and damaged traces through every report."""

import itertools
import random
import resource
import shutil
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from support import compile_program, record, scratch_dir, table, tha
from support.profiles import STATES

EXACT = ("calls", "write_ops", "write_bytes")
MEMORY_CAP = 4 << 30
REPORTS = [
    ("summary",), ("prof",), ("prof", "--from", "1ms", "--to", "3ms", "--hide", "b"), ("gprof",), ("tree",),
    ("metrics", "--metric", "cpu,wall"), ("sorted", "--metric", "cpu"), ("graph", "--metric", "cpu,sleep"),
    ("calls", "--limit", "1000"), ("function", "--function", "a"), ("locks",), ("blame",), ("path",), ("stacks",),
    ("io",), ("tprof",), ("advise",), ("timeline", "-o", "out.svg"), ("flame", "-o", "out.svg"),
    *(("export", "--format", name, "-o", "out") for name in ("chrome", "pprof", "callgrind", "folded")),
]  # fmt: skip


def generate(rng: random.Random, stack: tuple[str, ...], times: int, model: Counter[tuple[str, str]]) -> str:
    """A script that runs `times` times below `stack`. Adds what it costs to `model`, by function and metric."""

    def charge(frames: tuple[str, ...], metric: str, amount: int) -> None:
        model[frames[-1], metric] += amount * times
        for function in set(frames):
            model[function, metric + "_incl"] += amount * times

    script = ""
    for _ in range(rng.randint(1, 4) if len(stack) > 1 else 8):
        choice = rng.random()
        if choice < 0.5 and len(stack) < 8:
            name = rng.choice("abcdefgh")
            charge((*stack, name), "calls", 1)
            script += name + generate(rng, (*stack, name), times, model) + ")"
        elif choice < 0.6 and times < 300:
            repeats = rng.choice([2, 10, 100])
            script += f"[{repeats}{generate(rng, (*stack, stack[-1]), times * repeats, model)}]"
        elif choice < 0.8:
            size = rng.randint(1, 99)
            charge(stack, "write_ops", 1)
            charge(stack, "write_bytes", size)
            script += f"w{size}"
        else:
            script += "s" if times <= 10 and choice < 0.9 else "l"
    return script


def run_generated(seed: int, env: dict[str, int]) -> tuple[Path, list[Counter[tuple[str, str]]]]:
    rng = random.Random(seed)
    models: list[Counter[tuple[str, str]]] = [Counter() for _ in range(3)]
    scripts = [generate(rng, ("[thread]",), 1, model) for model in models]
    status = -signal.SIGKILL if "KILL" in env else 0
    return record(compile_program("reader/scripted.c"), *scripts, env=env, status=status).trace, models


SETTINGS = [{}, {"THA_FOLD": 0}, {"KILL": 1}]


@pytest.mark.parametrize("seed", range(12))
def test_profile_matches_model(seed):
    trace, models = run_generated(seed, SETTINGS[seed % 3])
    rows = table("prof", trace)
    for label, model in zip(("scripted", "1", "2"), models, strict=True):
        metrics = [metric + suffix for metric in EXACT for suffix in ("", "_incl")]
        seen = {(row["function"], key): row[key] for row in rows if str(row["thread"]) == label for key in metrics}
        assert {key: value for key, value in seen.items() if value} == dict(model)

    for thread in table("prof", "--level", "thread", trace):
        assert sum(thread[state] for state in STATES) == thread["wall"]
        for state in STATES:
            assert sum(row[state] for row in rows if row["thread"] == thread["thread"]) == thread[state]


@pytest.mark.parametrize("seed", range(100, 106))
def test_ranges_add_up_to_the_run(seed):
    trace, _ = run_generated(seed, SETTINGS[seed % 3])
    [program] = table("prof", "--level", "program", trace)
    edges = [0, *sorted(random.Random(seed).sample(range(1, program["wall"]), 4)), program["wall"]]

    def totals(*options):
        rows = table("prof", trace, *options)
        counts = Counter({(row["thread"], row["function"], key): row[key] for row in rows for key in EXACT})
        for row in rows:
            counts[row["thread"], "wall"] += row["wall"]
        return +counts

    parts = (totals("--from", f"{start}ns", "--to", f"{end}ns") for start, end in itertools.pairwise(edges))
    assert sum(parts, Counter()) == totals()


def damage(rng: random.Random, data: bytes) -> bytes:
    used = [i for i in range(len(data)) if data[i]]
    damaged = bytearray(data)
    kind = rng.choice(["cut", "bits", "words", "words", "zeros", "moved"])
    if kind == "cut":
        return data[: rng.choice(used)]
    for _ in range(rng.choice([1, 5, 50])):
        at = rng.choice(used)
        if kind == "bits":
            damaged[at] ^= 1 << rng.randrange(8)
        elif kind == "words":
            size = rng.choice([4, 8])
            value = rng.choice([0, 1, 1 << rng.randrange(8 * size), (1 << 8 * size) - 1])
            damaged[at - at % size : at - at % size + size] = value.to_bytes(size, "little")
        else:
            source = rng.choice(used) // 64 * 64
            piece = bytes(256) if kind == "zeros" else data[source : source + 256]
            damaged[at // 64 * 64 : at // 64 * 64 + len(piece)] = piece
    return bytes(damaged)


@pytest.fixture(scope="module")
def originals() -> list[Path]:
    scripts = ["a[20b[20cl)w9]s)]aw5))", "d[300lel)]s)", "[5fsg)l)]"]
    program = compile_program("reader/scripted.c")
    return [record(program, *scripts).trace, record(program, *scripts, env={"KILL": 1}, status=None).trace]


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))


@pytest.mark.parametrize("seed", range(24))
def test_damaged_trace_gives_a_report_or_one_error(originals, seed):
    rng = random.Random(seed)
    copy = scratch_dir() / "tha.1"
    shutil.copytree(rng.choice(originals), copy)
    victim = copy / "trace" if seed % 6 else rng.choice(sorted(copy.glob("*.sym")))
    victim.write_bytes(damage(rng, victim.read_bytes()))

    for command in [*REPORTS, ("diff", originals[0])]:
        result = tha(*command, copy, status=None, preexec_fn=cap_memory, stdout=subprocess.DEVNULL,
                     env={"G_DEBUG": "fatal-warnings"})  # fmt: skip
        # Status 2: the function or the time range that is asked for was lost.
        assert result.returncode in ((0, 1, 2) if {"--function", "--from"} & {*command} else (0, 1)), (command, result)
        if result.returncode:
            assert len([line for line in result.stderr.splitlines() if "note:" not in line]) == 1, (command, result)
