"""Threads give the serial result, report errors, and leave the process as it was."""

import contextlib
import sys
import threading
from concurrent.futures import CancelledError

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import dynnet as dn
from dynnet.core import parallel
from dynnet.core.options import option, spelled_by
from dynnet.core.parallel import even_slices, map_chunks, map_tasks, one_blas_thread
from dynnet.hawkes.fit.blocks import Blocks
from dynnet.hawkes.fit.labels import move_nodes
from dynnet.hawkes.fit.pair_graph import PairGraph
from dynnet.hawkes.model.pairs import node_counts


@pytest.mark.parametrize("run", [map_chunks, map_tasks])
@pytest.mark.parametrize("n_jobs", [1, 2, 5])
def test_results_keep_their_order_even_when_nested(run, n_jobs):
    def row(i):
        return run(lambda j: 10 * i + j, range(10), n_jobs)

    assert sum(run(row, range(20), n_jobs), []) == list(range(200))


@pytest.mark.parametrize("run", [map_chunks, map_tasks])
@pytest.mark.parametrize("failing", [0, 1])
def test_an_error_on_either_thread_reaches_the_caller(run, failing):
    both_at_work = threading.Barrier(2, timeout=30)

    def work(number):
        both_at_work.wait()
        return 1 / (number - failing)

    with pytest.raises(ZeroDivisionError):
        run(work, range(2), 2)


@pytest.mark.parametrize("run", [map_chunks, map_tasks])
def test_workers_spell_options_as_their_caller_does(run):
    with spelled_by(lambda name, value: f"--{name}"):
        assert run(option, ["top", "steps"], 2) == ["--top", "--steps"]
    assert run(option, ["top", "steps"], 2) == ["top=", "steps="]


def test_a_failure_stops_the_other_tasks():
    both_at_work, stopped = threading.Barrier(2, timeout=30), threading.Event()

    def work(number):
        both_at_work.wait()
        with pytest.raises(CancelledError) if number else contextlib.nullcontext():
            while 1 / number:
                parallel.stop_if_cancelled()
        stopped.set()

    with pytest.raises(ZeroDivisionError):
        map_tasks(work, range(2), 2)
    assert stopped.wait(30)


def test_an_interrupted_caller_stops_the_other_chunks():
    both_at_work, stopped = threading.Barrier(2, timeout=30), threading.Event()
    caller = threading.current_thread()

    def work(_):
        both_at_work.wait()
        if threading.current_thread() is caller:
            raise KeyboardInterrupt
        with pytest.raises(CancelledError):
            while True:
                parallel.stop_if_cancelled()
        stopped.set()

    with pytest.raises(KeyboardInterrupt):
        map_chunks(work, range(2), 2)
    assert stopped.wait(30)


def test_chunks_do_not_wait_for_threads_that_are_busy_elsewhere():
    all_at_work, done = threading.Barrier(3, timeout=30), threading.Event()

    def occupy(_):
        all_at_work.wait()
        done.wait(30)

    other = threading.Thread(target=map_chunks, args=(occupy, range(2), 2))
    other.start()
    all_at_work.wait()
    workers = map_chunks(lambda _: threading.current_thread(), range(4), 2)
    done.set(), other.join()
    assert set(workers) == {threading.current_thread()}


def test_progress_in_a_log_is_plain_lines(capsys, monkeypatch):
    monkeypatch.setattr(parallel, "_LOG_SECONDS", 0)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    for progress in True, "auto", False:
        with parallel.progress_bar(2, "sampling", progress) as bar:
            bar.update(), bar.update()
    lines = [line.split(" after")[0] for line in capsys.readouterr().err.split("\n")]
    assert lines == [*(f"sampling: {n}% done" for n in (0, 50, 100)), ""]


@pytest.mark.parametrize("length", [0, 1, 5, 6, 23, 24, 1000])
def test_slices_cover_the_range_once(length):
    parts = [range(length)[part] for part in even_slices(length, 3)]
    assert [k for part in parts for k in part] == list(range(length))
    assert len(parts) == 1 or min(map(len, parts)) >= 3


def test_overlapping_fits_give_blas_its_threads_back():
    def threads():
        return {x["num_threads"] for x in threadpool_info() if x["user_api"] == "blas"}

    import scipy.linalg  # noqa: F401

    first, second = one_blas_thread(), one_blas_thread()
    with threadpool_limits(2):
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == {2}


def test_counts_in_parts_equal_the_dense_sum_on_any_number_of_threads():
    rng = np.random.default_rng(0)
    source = rng.integers(800, size=300_000)
    target = (source + rng.integers(1, 800, size=len(source))) % 800
    pairs = dn.hawkes.group_by_pair(dn.Events(source, target, rng.random(len(source))))
    values, labels = rng.random((len(pairs.first), 1)), rng.integers(3, size=800)
    one, two = (node_counts(pairs, values, labels, 3, n_jobs) for n_jobs in (1, 2))
    np.testing.assert_array_equal(one, two)
    dense = pairs.matrix(values[:, 0]).toarray() @ np.eye(3)[labels]
    np.testing.assert_allclose(one[:, 0], dense)


def test_a_large_fit_is_the_same_on_any_number_of_threads():
    truth = dn.hawkes.paper_setting("I", 1500)
    one, two = (
        dn.CommunityHawkes(3, 1, n_jobs=n_jobs).fit(dn.hawkes.simulate(truth, 600))
        for n_jobs in (1, 2)
    )
    assert one.membership_.equals(two.membership_)
    assert one.popularity_.equals(two.popularity_)


def test_sweeps_over_some_nodes_mend_what_a_full_one_mends():
    truth, rng = dn.hawkes.paper_setting("I", 1500), np.random.default_rng(0)
    pairs = dn.hawkes.group_by_pair(dn.hawkes.simulate(truth, 600))
    spoilt = truth.labels.copy()
    spoilt[::100] = (spoilt[::100] + 1) % 3
    blocks = Blocks.whole(PairGraph.of(pairs)).relabelled(spoilt)
    for nodes in None, np.arange(0, 1500, 50):
        moved, scores = move_nodes(blocks, rng, nodes)
        np.testing.assert_array_equal(moved.labels, truth.labels)
        np.testing.assert_array_equal(scores.argmax(axis=1), truth.labels)
