"""Lowering the threshold until the model reproduces the data."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from ccdca_hpc.ace.errors import Errors
from ccdca_hpc.ace.expansion import Expansion, Rules, expand
from ccdca_hpc.ace.table import ClusterTable, LimitReached, pair_work
from ccdca_hpc.ace.verdict import Judge, Measurement
from ccdca_hpc.model.sites import Floats
from ccdca_hpc.settings.ace import LOWEST_THRESHOLD

RATIO = 1.05
LAST_STEP = int(math.log(1 / LOWEST_THRESHOLD, RATIO))
HAND_OVER, LEAST_WORK = 40, 1e7
"""Before a refinement, clusters may cost this many times the work of all pairs, or this much work."""
NEAR_MODELS = 3


@dataclass(frozen=True)
class Line:
    """One line of a .sce file."""

    threshold: float
    errors: Errors
    entropy: float
    largest: int
    computed: int
    selected: int


@dataclass(frozen=True, eq=False)
class Trial:
    expansion: Expansion
    measurement: Measurement

    @property
    def line(self) -> Line:
        found = self.expansion
        counts = found.largest, found.computed, found.selected_count
        return Line(found.threshold, self.measurement.errors.estimate, found.entropy, *counts)


@dataclass(frozen=True, eq=False)
class Sweep:
    best: Trial  # the highest threshold found to pass, or else the one with the smallest errors
    lines: list[Line]
    limit: str | None = None  # the table's limit that ended the sweep


Test = Callable[[Floats], Measurement]


def try_threshold(
    table: ClusterTable, threshold: float, rules: Rules, test: Test, known: Trial | None = None
) -> Trial:
    """An expansion that selects no more clusters than a known one is the same model."""
    expansion = expand(table, threshold, rules)
    if known and known.expansion.selected_count == expansion.selected_count:
        return Trial(expansion, known.measurement)
    return Trial(expansion, test(expansion.parameters))


def sweep_to_pass(table: ClusterTable, rules: Rules, judge: Judge, stride: int) -> Sweep:
    """Ends at a threshold whose errors are confirmed below 1, and bisects between it and the one before."""
    found = _descend(table, rules, judge.test, stride, math.inf, lambda trial: trial.measurement.passed)
    if not found.best.measurement.passed:
        return found
    best, lines = found.best, found.lines
    step = round(math.log(1 / best.line.threshold, RATIO))
    failed = max((step - 1) // stride * stride, -1)
    while step - failed > 1:
        middle = (step + failed) // 2
        trial = try_threshold(table, RATIO**-middle, rules, judge.test, best)
        lines.append(trial.line)
        best, step, failed = (trial, middle, failed) if trial.measurement.passed else (best, step, middle)
    lines = [line for line in lines if line.threshold >= best.line.threshold]
    return Sweep(best, sorted(lines, key=lambda line: -line.threshold))


def sweep_for_start(table: ClusterTable, rules: Rules, judge: Judge, stride: int) -> Sweep:
    """Ends where refinement is the faster way on: clusters have grown costly, or the errors are near 1."""
    near: set[int] = set()

    def is_near(trial: Trial) -> bool:
        if trial.measurement.errors.low.worst < 1:
            near.add(trial.expansion.selected_count)
        return len(near) >= NEAR_MODELS

    most_work = max(HAND_OVER * pair_work(table.problem.sites), LEAST_WORK)
    return _descend(table, rules, judge.glance, stride, most_work, is_near)


def _descend(
    table: ClusterTable,
    rules: Rules,
    test: Test,
    stride: int,
    most_work: float,
    ends: Callable[[Trial], bool],
) -> Sweep:
    """Tries θ = 1.05^−k for every `stride`th k. The first is completed whatever its work."""
    best = last = try_threshold(table, 1.0, rules, test)
    lines, table.most_work = [last.line], most_work
    for step in [*range(stride, LAST_STEP, stride), LAST_STEP]:
        if ends(last):
            break
        try:
            last = try_threshold(table, RATIO**-step, rules, test, last)
        except LimitReached as reached:
            return Sweep(best, lines, str(reached))
        lines.append(last.line)
        if last.measurement.passed or last.line.errors.worst <= best.line.errors.worst:
            best = last
    return Sweep(best, lines)
