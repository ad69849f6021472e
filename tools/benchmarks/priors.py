"""Fit again the usual values that every index's calibration starts from.

It uses only the tasks' known text: each task is fitted whole and in small draws, and the trials
of all are pooled. The weights are printed for each task, since they differ by language.
"""

import random

import numpy as np

from kakite.index.workers import Workers
from kakite.retrieval.calibration import odds
from kakite.retrieval.calibration.calibration import evidence_of, presence_rows
from kakite.retrieval.calibration.trials import strangers
from kakite.retrieval.fitting.fit import fit_with_trials
from kakite.retrieval.fitting.sample import Sample
from kakite.retrieval.scorers import FUSED
from tools.benchmarks.tasks import TASKS, Task, header, parser, row

_SMALL, _DRAWS = 10, 10


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--task", action="append", choices=TASKS)
    options = arguments.parse_args()
    rows, present, crowds, leads = [], [], [], []
    header("task", "sharpness by size", f"weights at one piece: {', '.join(FUSED)}")
    for name in options.task or TASKS:
        known, draws = Task.load(options, name).known, random.Random(0)
        for names in [list(known), *(draws.sample(list(known), _SMALL) for _ in range(_DRAWS))]:
            sample = Sample.draw(names, known.__getitem__, 0)
            fitted, _, trials = fit_with_trials(sample, Workers(options.jobs))
            found = fitted.calibration
            evidence = evidence_of(trials, found.fusion)
            best = dict(sorted(strangers(trials.masked(evidence), trials, found.shortlists)))
            features, truth = presence_rows(best, trials.own(evidence), trials)
            rows.append(features)
            present.append(truth)
            for crowd, fields in best.items():
                leads.append(odds.lead(fields[:, :1], fields)[:, 0])
                crowds.append(np.full(len(fields), np.log(crowd / _SMALL)))
            if len(names) > _SMALL:
                row(name, found.sharpness.round(2), found.fusion.lines[0, 0, :-2].round(2))
    pooled = odds.fit_presence(np.concatenate(rows), np.concatenate(present), 1)
    print("\nPRESENCE:", pooled.round(2))
    sizes, lead = np.concatenate(crowds), np.concatenate(leads)
    rise, mean = np.polyfit(sizes, lead, 1)
    scale = np.std(lead - rise * sizes) * np.sqrt(6) / np.pi  # Gumbel's, by its moments
    print(
        f"Usual leads: mode {mean - np.euler_gamma * scale:.2f}, rise {rise:.2f}, scale {scale:.2f}"
    )


if __name__ == "__main__":
    main()
