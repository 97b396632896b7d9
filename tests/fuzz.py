"""A seeded fuzzer. Every case must end in a result or in one of outspace's own errors.

    python tests/fuzz.py models --seconds 600 --seed 1
    python tests/fuzz.py models --seed 1 --first 4711 --cases 1     # one case again

A target takes a random generator and a scratch folder, and returns a word for what happened.
"""

import argparse
import faulthandler
import random
import sys
import tempfile
import time
import traceback
from collections import Counter
from importlib import import_module
from pathlib import Path

# Imported on use, since some need libraries that the others do not.
TARGETS = {
    "lexical": ("fuzz_lexical", "pipeline_file"),
    "models": ("fuzz_models", "model_file"),
    "parser": ("fuzz_parser", "parser_file"),
    "readers": ("fuzz_text", "reader"),
    "tables": ("fuzz_files", "table"),
    "spans": ("fuzz_files", "export"),
    "vectors": ("fuzz_files", "vectors"),
    "templates": ("fuzz_text", "template_file"),
    "tokenizer": ("fuzz_text", "tokenizer"),
}
HANG_SECONDS = 300


def run_case(target, seed, number, folder):
    module, function = TARGETS[target]
    return getattr(import_module(module), function)(
        random.Random(f"{target} {seed} {number}"), folder
    )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=float, default=60, help="the time budget")
    parser.add_argument("--cases", type=int, default=sys.maxsize, help="stop after this many")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first", type=int, default=0, help="the number of the first case")
    args = parser.parse_args()
    faulthandler.enable()
    outcomes, faults = Counter(), set()
    start, cpu_start = time.monotonic(), time.process_time()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print(f"After a crash, {folder / 'case'} holds the case's number.", flush=True)
        for number in range(args.first, args.first + args.cases):
            if time.monotonic() - start > args.seconds:
                break
            (folder / "case").write_text(str(number))
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
            try:
                outcomes[run_case(args.target, args.seed, number, folder)] += 1
            except Exception as error:
                outcomes["FAULT"] += 1
                place = tuple(traceback.extract_tb(error.__traceback__)[-1][:2])
                if place not in faults:
                    faults.add(place)
                    print(f"Case {number}: {traceback.format_exc()}", flush=True)
    print(
        f"{args.target}, seed {args.seed}: {outcomes.total():,} cases in "
        f"{time.monotonic() - start:.0f} s ({time.process_time() - cpu_start:.0f} s of CPU); "
        + ", ".join(f"{count:,} {outcome}" for outcome, count in outcomes.most_common())
    )
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
