"""Times glmfit beside its peers and prints Markdown tables. Start it through `run`."""

import argparse
import json
import math
import os
import platform
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from contestants import Result, built, by_command, by_peer, in_rust, output
from features import FEATURES, as_file, write
from workloads import WORKLOADS, Description

# The largest gap that counts as agreement: in standard errors, or for a path as a share of the
# largest standardised slope at the last penalty. The peers' default tolerances need this much.
AGREEMENT = 0.05
# A figure with no standard error is judged on this share of its size: it must agree to 0.5%.
SHARE = 0.1
# The seconds that each contestant's runs must fill.
WINDOWS = {"workloads": 2, "features": 0.2, "scaling": 0.2}

RACE = ["rows × columns", "input", "glmfit (ms)", "fastest peer (ms)", "ratio"]
RACE += ["other peers (ms)", "agree (worst gap)"]
GROWTH = ["rows × columns", "time (ms)", "at ten times the rows (ms)", "growth"]
GROWTH += ["input there (MB)", "peak above it (MB)"]


def gap(ours: Result, other: Result) -> float:
    """The largest difference in a figure that both sides give. NaN if there is none."""
    values = ours["values"]
    scales = ours.get("scales") or [SHARE * abs(value) for value in values]
    pairs = zip(other["values"], values, scales)
    gaps = [abs(a - b) / scale for a, b, scale in pairs if a is not None and scale]
    return math.nan if any(map(math.isnan, gaps)) else max(gaps, default=math.nan)


def milliseconds(result: Result) -> str:
    value = 1000 * result["seconds"]
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def shape(work: Description) -> str:
    return f"{work['n']:,} × {work['p']:,}"


class Comparison:
    def __init__(self, scale: float, memory: Path | None) -> None:
        self.scale, self.memory = scale, memory
        is_known = memory and memory.exists()
        self.known = json.loads(memory.read_text()) if memory and is_known else {}
        self.versions: dict[str, str] = {}
        self.agreed = True

    def peer(self, peer: str, name: str, work: Description) -> Result:
        key = f"{name}, {shape(work)}, {'from_file' in work}, {peer}"
        if key not in self.known:
            self.known[key] = by_peer(peer, work)
            if self.memory:
                self.memory.write_text(json.dumps(self.known))
        self.versions[peer] = self.known[key]["version"]
        return self.known[key]

    def race(
        self, name: str, work: Description, ours: dict[str, Result], names: list[str]
    ) -> None:
        """Prints a row for each of glmfit's forms of input, against the same peers."""
        peers = {peer: self.peer(peer, name, work) for peer in names}
        ranked = sorted(peers, key=lambda peer: peers[peer]["seconds"])
        best, *others = [f"{peer} {milliseconds(peers[peer])}" for peer in ranked]
        for form, result in ours.items():
            gaps = {peer: gap(result, peers[peer]) for peer in peers}
            apart = [peer for peer in peers if not gaps[peer] <= AGREEMENT]
            verdict = "**no: " + ", ".join(apart) + "**" if apart else "yes"
            # R jams on the edge, short of the least deviance.
            is_lower = all(result["values"] < peers[peer]["values"] for peer in apart)
            if apart and work["task"] == "boundary" and is_lower:
                verdict, apart = "the peer stops short", []
            self.agreed &= not apart
            ratio = peers[ranked[0]]["seconds"] / result["seconds"]
            times = [milliseconds(result), best, f"{ratio:,.1f}×", ", ".join(others)]
            verdict += f" ({max(gaps.values()):.0e})"
            print_row(name, shape(work), form, *times, verdict)

    def scaled(self, rows: int, columns: int) -> tuple[int, int]:
        return max(int(rows * self.scale / 100), 10) * 100, columns

    def workloads(self, name: str, folder: Path) -> None:
        make, peers = WORKLOADS[name]
        work = make(folder, self.scale) | {"window": WINDOWS["workloads"]}
        if "from_file" in work:
            ours = {"command": by_command("fit", work)}
        else:
            forms = ["table"] if "csv" in work else ["row-major", "column-major"]
            ours = {form: in_rust(form, work) for form in forms}
        self.race(name, work, ours, peers)

    def features(self, name: str, folder: Path) -> None:
        feature = FEATURES[name]
        for size in (feature.small, self.scaled(*feature.large)):
            work = write(feature, size, folder) | {"window": WINDOWS["features"]}
            self.race(name, work, {"library": in_rust("library", work)}, feature.peers)
        if feature.command:
            work = as_file(work, folder)
            ours = {"command": by_command(feature.command, work)}
            self.race(name, work, ours, feature.peers[-1:])

    def scaling(self, name: str, folder: Path) -> None:
        feature, window = FEATURES[name], {"window": WINDOWS["scaling"]}
        rows, columns = self.scaled(min(feature.large[0], 100_000), feature.large[1])
        work = write(feature, (rows, columns), folder) | window
        first = in_rust("library", work)
        larger = write(feature, (10 * rows, columns), folder) | window
        second = in_rust("library", larger)
        growth = f"{second['seconds'] / first['seconds']:.1f}×"
        sizes = (f"{second[key] / 1e6:,.1f}" for key in ("input", "peak"))
        times = milliseconds(first), milliseconds(second)
        print_row(name, shape(work), *times, growth, *sizes)


def hardware() -> str:
    """Linux's description of the processor."""
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    pairs = (line.partition(":") for line in lines)
    fields = {key.strip(): value.strip() for key, _, value in pairs}
    vectors = [name for name in ("avx2", "avx512f") if name in fields.get("flags", "")]
    cores = f"{len(os.sched_getaffinity(0))} cores"
    return ", ".join([fields.get("model name", platform.machine()), cores, *vectors])


def chosen(names: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Each table with its rows. Beside `scaling`, a feature's name picks its row there."""
    workloads = [name for name in WORKLOADS if name in names]
    features = [name for name in FEATURES if name in names]
    yield "workloads", list(WORKLOADS) if "workloads" in names else workloads
    if "features" in names:
        yield "features", list(FEATURES)
    elif "scaling" not in names:
        yield "features", features
    if "scaling" in names:
        yield "scaling", features or [k for k, v in FEATURES.items() if v.is_scaled]


def main() -> int:
    known = [*WINDOWS, *WORKLOADS, *FEATURES]
    parser = argparse.ArgumentParser(prog="benches/peers/run", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of: {', '.join(known)}")
    parser.add_argument("--scale", type=float, default=1, help="share of the rows")
    parser.add_argument(
        "--remember", type=Path, help="a file of peers' results to reuse, when tuning"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(known):
        parser.error(f"nothing is called {', '.join(sorted(unknown))}")

    comparison = Comparison(arguments.scale, arguments.remember)
    for table, names in chosen(arguments.names or list(WINDOWS)):
        if not names:
            continue
        headings = ["workload" if table == "workloads" else "feature"]
        headings += GROWTH if table == "scaling" else RACE
        print(f"## {table.title()}\n")
        print_row(*headings)
        print("|---" * len(headings) + "|")
        for name in names:
            with tempfile.TemporaryDirectory() as folder:
                getattr(comparison, table)(name, Path(folder))
        print()

    print(f"Hardware: {hardware()}.\n")
    ours = [output(built("glmfit"), "--version"), output("rustc", "--version")]
    peers = [f"{peer} {version}" for peer, version in comparison.versions.items()]
    print(f"Versions: {', '.join(text.strip() for text in ours + peers)}.")
    return 0 if comparison.agreed else 1


if __name__ == "__main__":
    sys.exit(main())
