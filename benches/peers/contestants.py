"""Hands a description to one contestant, and returns its time and the figures that it found.

A result has `seconds` and `values`. glmfit's also has `scales`, against which a gap in each value
is judged, and a peer's has its `version`.
"""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl
from timing import best_time
from workloads import Description

HERE = Path(__file__).parent
Result = dict[str, Any]


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def built(name: str) -> Path:
    return Path(os.environ["CARGO_TARGET_DIR"], "release", name)


@cache
def interpreter(peer: str, *command: str | Path) -> subprocess.Popen[str]:
    """One for each peer. It stays warm, and ends when this process closes its input."""
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1)


def in_rust(contestant: str, work: Description) -> Result:
    return json.loads(output(built("glmfit-peers"), contestant, json.dumps(work)))


def by_peer(peer: str, work: Description) -> Result:
    if peer == "glmm":
        return in_rust(peer, work)
    if peer in ("scikit-learn", "glum"):
        process = interpreter(peer, sys.executable, HERE / "peers.py")
    elif peer == "adelie":
        python = Path(os.environ["PEERS_ADELIE"], "bin/python")
        process = interpreter(peer, python, HERE / "peers.py")
    else:
        home = os.environ["PEERS_LOGISTF" if peer == "logistf" else "PEERS_R"]
        process = interpreter(peer, Path(home, "bin/Rscript"), HERE / "peers.R")
    assert process.stdin and process.stdout
    print(json.dumps({**work, "contestant": peer}), file=process.stdin)
    for line in process.stdout:
        if line.startswith("{"):
            return json.loads(line)
    raise RuntimeError(f"{peer} failed")


def by_command(arguments: str, work: Description) -> Result:
    """The whole process, from its start to its output in a file."""
    subcommand, *options = arguments.split()
    options += ["--family", work["family"].removesuffix("(1.5)")]
    options += ["--power", "1.5"] if work["family"] == "tweedie(1.5)" else []
    options += ["--link", work["link"]] if "link" in work else []
    options += ["--weights", "weights"] if "weights" in work else []
    glmfit, model = built("glmfit"), [work["csv"], work["formula"], *options]
    out = Path(work["csv"]).with_name("output")
    command: list[str | Path]
    if subcommand == "predict":
        saved = out.with_name("model.json")
        output(glmfit, "fit", *model, "--save", saved)
        command = [glmfit, "predict", saved, work["csv"], "--no-intervals"]
    else:
        command = [glmfit, subcommand, *model]
        command += [] if subcommand == "augment" else ["--json"]

    def run() -> subprocess.CompletedProcess[str]:
        with out.open("w") as file:
            pipe = subprocess.PIPE
            return subprocess.run(
                command, check=False, stdout=file, stderr=pipe, text=True
            )

    seconds, process = best_time(run, work["window"])
    if work["task"] == "separation":
        return {"seconds": seconds, "values": ["complete separation" in process.stderr]}
    if process.returncode:
        raise RuntimeError(process.stderr)
    return {"seconds": seconds, **figures(work["task"], out)}


def figures(task: str, out: Path) -> Result:
    """What the command's output has of the figures that the peers report for this task."""
    if column := {"predict": "fitted", "influence": "cooks_distance"}.get(task):
        return {"values": pl.read_csv(out, n_rows=100)[column].to_list()}
    report = json.loads(out.read_text())
    if task == "boundary":
        return {"values": [report["deviance"]]}
    if task == "cross-validation":
        return {"values": [min(step["held_out_deviance"] for step in report["path"])]}
    if task in ("anova", "drop1"):
        return {"values": [term["deviance"] for term in report["terms"]]}
    terms = report["coefficients"]
    if task in ("hc0", "hc3", "clustered"):
        return {"values": [term["std_error"] for term in terms]}
    keys = ["conf_low", "conf_high"] if task in ("profile", "firth") else ["estimate"]
    return {
        "values": [float(term[key]) for term in terms for key in keys],
        "scales": [term["std_error"] for term in terms for _ in keys],
    }
