import gc
import random
import threading
import time
import weakref

import pytest

from ccdca_hpc import InputError, Stopped, status
from ccdca_hpc.runtime.workers import Turn, Workers
from tests.runtime.jobs import job_in, under_mpi


def branches(folder, seed=0, **execution):
    """Three strands whose tasks take random times. Returns their result, and the tasks that ran."""
    rng, ran = random.Random(seed), []

    def total(name, count, start, **more):
        def task(n):
            time.sleep(rng.choice([0, 0, 0.003]))
            ran.append((name, n))
            return start + n

        return sum(runner.map(name, count, task, **more))

    with job_in(folder, **execution) as runner:
        first = total("first", 3, 1)
        left = runner.start(lambda: total("left 2", 9, total("left 1", 4, first), long=True))
        right = runner.start(lambda: total("right 2", 2, total("right 1", 5, 0) + left.result()))
        middle = total("middle", 12, first, long=True)
        return total("last", 1, middle + right.result()), sorted(ran)


def test_results_and_keys_do_not_depend_on_what_ends_first(tmp_path):
    outcomes = set()
    for seed in range(12):
        result, ran = branches(tmp_path / str(seed), seed, threads=1 + seed % 4)
        assert (result, len(ran)) == (138 + 2 * (10 + 306) + 1, 36)
        outcomes.add(frozenset(stage.key for stage in status(tmp_path / str(seed)).stages))
    assert len(outcomes) == 1
    assert branches(tmp_path / "3", threads=1)[1] == []


def test_the_status_tells_what_each_stage_waited_for(tmp_path):
    branches(tmp_path, threads=2)
    stages = status(tmp_path).stages
    follows = {stage.name: {stages[earlier].name for earlier in stage.follows} for stage in stages}
    assert follows["middle"] == follows["left 1"] == follows["right 1"] == {"first"}
    assert (follows["right 2"], follows["last"]) == ({"right 1", "left 2"}, {"middle", "right 2"})


def test_a_changed_strand_redoes_only_what_awaits_it(tmp_path):
    def redone(setting):
        ran = []
        with job_in(tmp_path, threads=2) as runner:
            side = runner.start(lambda: runner.once("side", lambda: ran.append("side"), settings=setting))
            runner.once("before", lambda: ran.append("before"))
            side.result()
            runner.once("after", lambda: ran.append("after"))
        return set(ran)

    assert (redone(1), redone(2)) == ({"side", "before", "after"}, {"side", "after"})


def test_a_job_array_finishes_strands(tmp_path):
    arrays = 0
    while True:
        try:
            result, _ = branches(tmp_path, part="merge", threads=2)
            break
        except Stopped:
            arrays += 1
        for part in ("1/2", "2/2"):
            with pytest.raises(Stopped):
                branches(tmp_path, part=part, threads=2)
    assert (result, arrays) == (branches(tmp_path / "whole")[0], 2)


def test_a_strand_works_during_a_serial_step(tmp_path):
    filled = threading.Event()
    with job_in(tmp_path, threads=2) as runner:
        side = runner.start(lambda: runner.map("fill", 5, lambda n: n == 4 and filled.set(), long=True))
        assert runner.once("serial", lambda: filled.wait(60))
        side.result()


def test_short_stages_go_before_long_ones_and_those_before_a_strands(tmp_path):
    under_mpi(
        tmp_path,
        """
        def nap(_):
            time.sleep(0.01)
            return time.monotonic()

        filling = runner.start(lambda: list(runner.map("fill", 300, nap, long=True)))
        runner.once("pause", lambda: time.sleep(0.1))
        brief = runner.start(lambda: runner.once("wait", int) or list(runner.map("short", 6, nap)))
        long = list(runner.map("long", 150, nap, long=True))
        filled = filling.result()
        assert min(filled) < min(long) and max(brief.result()) < max(long)
        assert sum(min(long) < end < sorted(long)[-12] for end in filled) < 20
        """,
    )


def test_a_task_is_held_back_until_its_turn():
    workers, ran = Workers(1), []
    workers.allow(Turn.SHORT)
    for turn in (Turn.FILLER, Turn.LONG, Turn.SHORT):
        workers.give(turn, lambda turn=turn: ran.append(turn))
    assert (workers.collect(60), workers.collect(60), ran) == (([None], 0), ([], 0), [Turn.SHORT])
    workers.allow(Turn.FILLER)
    while workers.collect(60)[1]:
        pass
    workers.close()
    assert ran == sorted(Turn)


@pytest.mark.parametrize("in_task", [False, True])
def test_an_error_in_one_strand_ends_and_frees_the_others(tmp_path, in_task):
    def fail():
        raise InputError("ragged")

    def hold():
        held = threading.Event()
        references.append(weakref.ref(held))
        runner.map("endless", 100_000, lambda _: time.sleep(0.01), long=True)

    references = []
    with pytest.raises(InputError, match="ragged"), job_in(tmp_path, threads=2) as runner:
        holding = runner.start(hold)
        runner.start(lambda: runner.once("fail", fail) if in_task else fail())
        holding.result()
    gc.collect()
    assert [reference() for reference in references] == [None]


def test_the_first_rank_leads_while_it_has_other_tasks(tmp_path):
    under_mpi(
        tmp_path,
        """
        filling = runner.start(lambda: runner.map("fill", 60, lambda _: time.sleep(0.02), long=True))
        assert [runner.lead(lambda: rank) for _ in range(5)] == [0] * 5
        filling.result()
        """,
    )
