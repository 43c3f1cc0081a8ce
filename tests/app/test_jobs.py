import threading

from swampwatch.jobs import Queue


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
