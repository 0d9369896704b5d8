"""Times glmfit beside its peers and prints a Markdown table. Start it through `run`."""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from timing import best_time
from workloads import WORKLOADS, Description

HERE = Path(__file__).parent
Result = dict[str, Any]

# The largest gap that counts as agreement: in standard errors, or for a lasso as a share of the
# largest standardised slope at the last penalty. The peers' default tolerances need this much.
AGREEMENT = 0.05


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def built(name: str) -> Path:
    return Path(os.environ["CARGO_TARGET_DIR"], "release", name)


def through_the_command(work: Description) -> Result:
    """The whole process, from its start to the coefficients in JSON."""
    options = ["--family", work["family"], "--json"]
    seconds, text = best_time(
        lambda: output(built("glmfit"), "fit", work["csv"], work["formula"], *options)
    )
    terms = json.loads(text)["coefficients"]
    return {
        "seconds": seconds,
        "coefficients": [term["estimate"] for term in terms],
        "scales": [term["std_error"] for term in terms],
    }


def measure(contestant: str, work: Description) -> Result:
    print(f"  {contestant}", file=sys.stderr)
    command: list[str | Path]
    if contestant == "command":
        return through_the_command(work)
    if contestant in ("row-major", "column-major", "table", "glmm"):
        command = [built("glmfit-peers")]
    elif contestant in ("scikit-learn", "glum"):
        command = [sys.executable, HERE / "peers.py"]
    elif contestant == "adelie":
        command = [Path(os.environ["PEERS_ADELIE"], "bin/python"), HERE / "peers.py"]
    else:
        command = [Path(os.environ["PEERS_R"], "bin/Rscript"), HERE / "peers.R"]
    return json.loads(output(*command, contestant, json.dumps(work)).splitlines()[-1])


def gap(ours: Result, other: Result) -> float:
    """The largest difference in a coefficient, among those that the peer reports."""
    pairs = zip(other["coefficients"], ours["coefficients"], ours["scales"])
    gaps = [abs(a - b) / scale for a, b, scale in pairs if a is not None and scale]
    return float(np.max(gaps))


def milliseconds(result: Result) -> str:
    value = 1000 * result["seconds"]
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def compare(name: str, scale: float, versions: dict[str, str]) -> bool:
    """Prints one workload's rows. Returns whether every contestant agreed with glmfit."""
    print(name, file=sys.stderr)
    write, peer_names = WORKLOADS[name]
    with tempfile.TemporaryDirectory() as folder:
        work = write(Path(folder), scale)
        inputs = ["row-major", "column-major"]
        if "csv" in work:
            inputs = ["command" if "from_file" in work else "table"]
        ours = {form: measure(form, work) for form in inputs}
        peers = {peer: measure(peer, work) for peer in peer_names}

    versions.update({peer: result["version"] for peer, result in peers.items()})
    ranked = sorted(peers, key=lambda peer: peers[peer]["seconds"])
    times = [f"{peer} {milliseconds(peers[peer])}" for peer in ranked]
    agreed = True
    for form, result in ours.items():
        gaps = {peer: gap(result, peers[peer]) for peer in peers}
        apart = [peer for peer in peers if not gaps[peer] <= AGREEMENT]
        agreed &= not apart
        verdict = "**no: " + ", ".join(apart) + "**" if apart else "yes"
        cells = [
            name,
            f"{work['n']:,} × {work['p']:,}",
            form,
            milliseconds(result),
            times[0],
            f"{peers[ranked[0]]['seconds'] / result['seconds']:.1f}×",
            ", ".join(times[1:]),
            f"{verdict} ({max(gaps.values()):.0e})",
        ]
        print("| " + " | ".join(cells) + " |", flush=True)
    return agreed


def hardware() -> str:
    """Linux's description of the processor."""
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    pairs = (line.partition(":") for line in lines)
    fields = {key.strip(): value.strip() for key, _, value in pairs}
    vectors = [name for name in ("avx2", "avx512f") if name in fields.get("flags", "")]
    cores = f"{len(os.sched_getaffinity(0))} cores"
    return ", ".join([fields.get("model name", platform.machine()), cores, *vectors])


def main() -> int:
    parser = argparse.ArgumentParser(prog="benches/peers/run", description=__doc__)
    parser.add_argument(
        "workloads", nargs="*", help=f"all by default: {', '.join(WORKLOADS)}"
    )
    parser.add_argument("--scale", type=float, default=1, help="share of the rows")
    arguments = parser.parse_args()
    if unknown := set(arguments.workloads) - set(WORKLOADS):
        parser.error(f"no workload is called {', '.join(sorted(unknown))}")

    headings = ["workload", "rows × columns", "input", "glmfit (ms)"]
    headings += ["fastest peer (ms)", "ratio", "other peers (ms)", "agree (worst gap)"]
    print("| " + " | ".join(headings) + " |\n" + "|---" * len(headings) + "|")
    versions: dict[str, str] = {}
    names = arguments.workloads or WORKLOADS
    agreed = [compare(name, arguments.scale, versions) for name in names]

    print(f"\nHardware: {hardware()}.")
    ours = [output(built("glmfit"), "--version"), output("rustc", "--version")]
    peers = [f"{peer} {version}" for peer, version in versions.items()]
    print(f"Versions: {', '.join(text.strip() for text in ours + peers)}.")
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
