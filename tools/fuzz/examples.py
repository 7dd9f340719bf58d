"""Runs each hazard's example on real Flink, without its fix and with it.

JoinLab has found that the example goes wrong and that the fix mends it. If Flink writes the same rows, both hold there.
"""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path

from .engines import Flink, compare
from .jobs import Case

HAZARDS = Path(__file__).parents[2] / "fixtures" / "hazards"
# The recorder has one subtask.
NEEDS_SUBTASKS = {"sink-disorder", "subtask-without-partition"}
VOLATILE = re.compile(r"\b(UUID|RAND|RAND_INTEGER|NOW)\s*\(|\b(CURRENT_|LOCAL)(TIME|TIMESTAMP|DATE)\b", re.IGNORECASE)


def cases(script: Path, joinlab: Path, release: str) -> list[tuple[str, Case]]:
    """Each with what to call it. The CSV files beside the script are its rows."""
    files = [part for file in sorted(script.parent.glob("*.csv")) for part in ("--data", f"{file.stem}={file}")]
    command = [str(joinlab), "explain", str(script), "--flink", release, "--json", *files]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=False)
    found = []
    for advice in json.loads(run.stdout)["advice"] if run.returncode == 0 else []:
        if advice["example"] and advice["id"] not in NEEDS_SUBTASKS:
            name, events = f"{script.parent.name}, {advice['id']}", advice["example"]["events"]
            found.append((name, Case(script.read_text(encoding="utf-8"), events)))
            if advice["fixed_sql"]:
                found.append((f"{name}, fixed", Case(advice["fixed_sql"], events)))
    return found


def kinds(folder: Path, joinlab: Path, release: str) -> list[list[str]]:
    """The kinds of the rows that Flink wrote, and of those that JoinLab writes."""
    command = [str(joinlab), "replay", str(folder), "--flink", release]
    replayed = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=60, check=True).stdout
    recorded = (folder / "flink.jsonl").read_text(encoding="utf-8")
    return [re.findall(r'"([+-][IUD])"', text) for text in (recorded, replayed)]


def check_examples(scripts: list[Path], flink: Flink, joinlab: Path) -> Counter[str]:
    totals: Counter[str] = Counter()
    for name, case in (found for script in scripts for found in cases(script, joinlab, flink.version)):
        outcome = compare(case, flink, joinlab)
        difference = outcome.difference
        # No two runs have the same UUID. What such an example shows is which changes reach the sink.
        if difference and VOLATILE.search(case.sql):
            of_flink, of_joinlab = kinds(outcome.folder, joinlab, flink.version)
            difference = None if of_flink == of_joinlab else f"Flink wrote {of_flink}, and JoinLab {of_joinlab}"
        if problem := outcome.refusal or difference:
            print(f"{name}, in {outcome.folder}: {problem}", flush=True)
        totals["skipped" if outcome.refusal else "failed" if difference else "passed"] += 1
    print(f"Agreed on {totals['passed']} of {totals.total()} runs of hazards' examples")
    return totals
