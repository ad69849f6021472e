"""Inject faults into a small index. Exit 1 if it ever breaks a promise of docs/format.md.

python -m tools.faults                      everything, at full size
python -m tools.faults kills=20 damage=50   only these, with this many trials (or seconds)
"""

import argparse
import os
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path


def main() -> int:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # before NumPy is loaded
    from tools.faults import damage, interruptions, limits, sharing
    from tools.faults.scene import Scene

    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("faults", nargs="*", metavar="FAULT[=N]")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--small-disk", type=Path, help="a folder on a disk of 64 MB at most, to fill"
    )
    arguments = parser.parse_args()
    faults: dict[str, tuple[Callable[[Scene, int, random.Random], Iterator[str]], int]] = {
        "kills": (interruptions.kills, 300),
        "ctrl-c": (interruptions.interrupts, 100),
        "workers": (interruptions.workers, 24),
        "full-disk": (partial(limits.full_disk, small_disk=arguments.small_disk), 48),
        "address-space": (limits.address_space, 4),  # GB
        "read-only": (limits.read_only, 1),
        "damage": (damage.files, 200),
        "pages": (damage.pages, 200),
        "processes": (sharing.processes, 60),  # seconds
        "threads": (sharing.threads, 20),  # seconds
    }
    chosen = [each.partition("=") for each in arguments.faults or faults]
    if any(name not in faults or not (size or "1").isdigit() for name, _, size in chosen):
        parser.error(f"a fault is one of {', '.join(faults)}, and N is a whole number")
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        scene = Scene(Path(scratch))
        for name, _, size in chosen:
            run, usual = faults[name]
            outcomes = Counter(run(scene, int(size or usual), random.Random(arguments.seed)))
            failed |= any(outcome.startswith("FAILED") for outcome in outcomes)
            print(
                name,
                *(f"{n:8,} {what}" for what, n in sorted(outcomes.items())),
                sep="\n",
                flush=True,
            )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
