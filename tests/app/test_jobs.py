import subprocess
import sys
import threading
import time

import cp_engine as cp
from swampwatch.jobs.queue import Queue


def finished(queue, key, work):
    news = threading.Event()
    job = queue.watch(key, work, news.set)
    while not job.done:
        assert news.wait(10)
        news.clear()
    return job


def test_equal_requests_are_computed_once():
    queue, gate, calls = Queue(workers=1, limit=4), threading.Event(), []
    jobs = [queue.watch("same", lambda _: calls.append(gate.wait(10)) or 7, lambda: None) for _ in range(5)]
    gate.set()
    finished(queue, "after", lambda _: 0)
    assert ([job.result for job in jobs], calls) == ([7] * 5, [True])


def test_work_ends_when_its_last_watcher_leaves():
    queue, started = Queue(workers=1, limit=4), threading.Event()

    def endless(progress):
        while True:
            started.set()
            progress(0.5)

    first, second = lambda: None, lambda: None
    job, _ = queue.watch("endless", endless, first), queue.watch("endless", endless, second)
    assert started.wait(10)
    queue.leave(job, first)
    assert len(queue) == 1
    queue.leave(job, second)
    assert finished(queue, "next", lambda _: 1).result == 1
    assert not job.done


def test_a_full_queue_refuses():
    queue, gate = Queue(workers=1, limit=2), threading.Event()
    jobs = [queue.watch(key, lambda _: gate.wait(10), lambda: None) for key in range(3)]
    gate.set()
    assert ["busy" in job.problem for job in jobs] == [False, False, True]


def test_only_a_refusal_reaches_the_reader():
    queue = Queue(workers=1, limit=4)
    assert "invalid literal" in finished(queue, 1, lambda _: int("x")).problem
    assert "secret" not in finished(queue, 2, lambda _: open("/secret").read()).problem  # noqa: SIM115


def test_a_long_job_gives_way_to_a_short_one_and_then_goes_on():
    queue, may_end, order = Queue(workers=1, limit=4, long_seconds=0.01), threading.Event(), []

    def long(progress):
        while not may_end.wait(0.001):
            progress(0.001)
        order.append("long")

    queue.watch("long", long, lambda: None)
    finished(queue, "short", lambda _: order.append("short"))
    may_end.set()
    finished(queue, "long", long)
    assert order == ["short", "long"]


def test_a_watcher_with_many_jobs_takes_turns_with_a_newcomer():
    queue, gate, order = Queue(workers=1, limit=9, long_seconds=0.3), threading.Event(), []

    def first(progress):
        gate.wait(10)
        time.sleep(0.1)

    heavy = threading.Event().set
    queue.watch("first", first, heavy, urgent=True)
    queue.watch("second", lambda _: order.append("second"), heavy)
    queue.watch("new", lambda _: order.append("new"), lambda: None)
    gate.set()
    while len(queue):
        time.sleep(0.001)
    assert order == ["new", "second"]


def test_short_jobs_keep_their_order_behind_urgent_ones():
    queue, gate, order = Queue(workers=1, limit=9), threading.Event(), []
    queue.watch("first", lambda _: gate.wait(10), lambda: None, urgent=True)
    for key in range(4):
        queue.watch(key, lambda _, key=key: order.append(key), lambda: None, urgent=key == 2)
    gate.set()
    finished(queue, "last", lambda _: 0)
    assert order == [2, 0, 1, 3]


def test_a_scan_that_waits_for_its_turn_holds_up_no_other():
    tensor, finished_meanwhile = cp.Random(noise=0.01).tensor(), []

    def give_way(_):
        if len(finished_meanwhile) < 12 and all(finished_meanwhile):
            other = threading.Thread(target=cp.choose_rank, args=(tensor,))
            other.start()
            other.join(30)
            finished_meanwhile.append(not other.is_alive())

    cp.choose_rank(tensor, progress=give_way)
    assert finished_meanwhile == [True] * 12


def test_work_on_an_upload_finds_its_modules_loaded():
    work = """
import sys
import numpy as np
import swampwatch.your_data.preloading
from cp_engine import Random
from cp_engine.support.progress import silent
from cp_engine.readers import Reading
from swampwatch.your_data import analysis

loaded = {*sys.modules}
rows = (f"a{i},b{j},c{k},{value}" for (i, j, k), value in np.ndenumerate(Random().tensor()))
tensor = analysis.read("a.csv", {"a.csv": "\\n".join(["a,b,c,value", *rows]).encode()}, False, Reading(), silent)
for nonnegative in (False, True):
    analysis.scan(tensor, None, nonnegative, False, silent)
print([name for name in {*sys.modules} - loaded if name.startswith(("pandas", "cp_engine.solvers"))])
"""
    assert subprocess.run([sys.executable, "-c", work], capture_output=True, text=True, check=True).stdout == "[]\n"
