"""Runs random jobs on JoinLab and on real Flink, and saves each difference as a small case."""

import argparse
import random
import shutil
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

from .datastream import random_datastream_case
from .draw import Draw
from .engines import RELEASES, Flink, Outcome, compare
from .examples import HAZARDS, check_examples
from .export import check_exports
from .fixtures import FIXTURES, check_fixtures
from .jobs import random_case
from .shrink import Generator, shrink

# A seed's DataStream jobs are numbered from here.
FIRST_DATASTREAM = 1_000_000


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev flink", description=__doc__)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: a fresh one")
    parser.add_argument(
        "--cases", type=int, default=100, help="SQL jobs, and a fifth as many DataStream (default: 100)"
    )
    parser.add_argument("--flink", choices=RELEASES, default="2.3", help="the release to compare with")
    parser.add_argument(
        "--shrink", type=int, default=3, metavar="N", help="shrink the first N differences (default: 3)"
    )
    parser.add_argument("--only", type=int, metavar="INDEX", help="run just this one of the seed's jobs")
    parser.add_argument("--live", action="store_true", help="run Flink even on jobs that it has recorded before")
    parser.add_argument("--fixtures", action="store_true", help="run the jobs of fixtures/flink, not random ones")
    parser.add_argument("--examples", action="store_true", help="run the hazards' examples of all recorded jobs")
    parser.add_argument("--no-export", action="store_true", help="skip running the exported jobs of fixtures/export")
    parser.add_argument("--joinlab", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--out", type=Path, default=Path("target/differences"), help="where differences are saved")
    return parser.parse_args()


def generator(index: int) -> Generator:
    return random_case if index < FIRST_DATASTREAM else random_datastream_case


def save_difference(index: int, outcome: Outcome, flink: Flink, args: argparse.Namespace, small: bool) -> None:
    seed = f"{args.seed}-{index}"
    if small:
        case = shrink(generator(index), seed, lambda case: compare(case, flink, args.joinlab).difference is not None)
        outcome = compare(case, flink, args.joinlab)
    saved = args.out / flink.version / seed
    shutil.rmtree(saved, ignore_errors=True)
    shutil.copytree(outcome.folder, saved)
    print(f"{saved}: {outcome.difference}", flush=True)


def fuzz(args: argparse.Namespace, flink: Flink, first: int, count: int) -> Counter[str]:
    totals: Counter[str] = Counter()
    covered: Counter[str] = Counter()
    # A job that fails in Flink has no recording, so another takes its place, up to a point.
    for index in range(first, first + (2 * count if args.only is None else 1)):
        seed = f"{args.seed}-{index}"
        case = generator(index)(Draw(seed))
        outcome = compare(case, flink, args.joinlab)
        if outcome.refusal:
            print(f"{seed}: skipped, {outcome.refusal}", flush=True)
            totals["skipped"] += 1
        elif outcome.difference:
            save_difference(index, outcome, flink, args, small=totals["failed"] < args.shrink)
            totals["failed"] += 1
        else:
            covered.update(case.features if (outcome.folder / "plan.txt").exists() else ["rejected by both"])
            totals["passed"] += 1
        if totals["passed"] + totals["failed"] == count:
            break
    print(
        f"Agreed on {totals['passed']} of {count}:",
        ", ".join(f"{feature} {count}" for feature, count in sorted(covered.items())),
    )
    return totals


def main() -> int:
    args = arguments()
    if args.fixtures:
        with closing(Flink(args.flink, args.live)) as flink:
            return 0 if check_fixtures(flink, args.joinlab) else 1
    scripts = sorted(HAZARDS.glob("*/job.sql"))
    if args.examples:
        with closing(Flink(args.flink, args.live)) as flink:
            totals = check_examples(scripts + sorted(FIXTURES.glob("*/job.sql")), flink, args.joinlab)
            return 1 if totals["failed"] else 0
    print(f"Seed {args.seed}, Flink {RELEASES[args.flink]}", flush=True)
    series = {0: args.cases, FIRST_DATASTREAM: args.cases // 5} if args.only is None else {args.only: 1}
    with closing(Flink(args.flink, args.live)) as flink:
        totals = sum((fuzz(args, flink, first, count) for first, count in series.items() if count), Counter[str]())
        agreed = totals["passed"] == sum(series.values())
        if args.only is None:
            totals += check_examples(scripts, flink, args.joinlab)
    if args.only is None and not args.no_export:
        totals += check_exports(args.joinlab, args.flink)
    print(f"{totals['passed']} passed, {totals['failed']} failed, {totals['skipped']} skipped")
    return 0 if agreed and not totals["failed"] else 1


sys.exit(main())
