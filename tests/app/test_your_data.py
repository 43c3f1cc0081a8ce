import base64
import csv
import gc
import io
import json
import multiprocessing
import signal
import threading
import time

import numpy as np
import pytest
import tensorly as tl
from bs4 import BeautifulSoup

import cp_engine as cp
from swampwatch.jobs import memory, results
from swampwatch.your_data import upload
from swampwatch.your_data.loadings import loadings_plot
from swampwatch.your_data.state import EXAMPLES
from tests.driving import drawn
from tests.readers.writers import frame

TENSOR = cp.Random(noise=0.01).tensor()


def give(visitor, name, data, trace=False):
    visitor.send("begin", {"name": name, "size": len(data), "trace": trace})
    visitor.send("chunk", base64.b64encode(data).decode())
    return visitor


def npy(values):
    np.save(out := io.BytesIO(), values)
    return out.getvalue()


def download(visitor, name):
    return base64.b64decode(visitor.send("download", name)["download"]["base64"])


def test_a_table_goes_from_question_to_verdict_to_downloads(visit):
    table = frame(TENSOR).assign(twice=2 * TENSOR.ravel()).replace({"sample": {"s1": "=cmd|<script>alert(1)</script>"}})
    visitor = give(visit(page="data"), "<b>mine</b>.csv", table.rename(columns={"wave": "<i>"}).to_csv().encode())
    assert "&lt;b&gt;mine&lt;/b&gt;.csv”: The file holds several" in visitor.settle()["html:read"]
    visitor.send("choose", "signal")
    assert "The rank is 3" in visitor.settle()["html:verdict"]
    with np.load(io.BytesIO(download(visitor, "factors.npz"))) as saved:
        weights, *factors = saved.values()
    np.testing.assert_allclose(tl.cp_to_tensor((weights, factors)), TENSOR, atol=0.1)
    rows = list(csv.reader(io.StringIO(download(visitor, "factors.csv").decode("utf-8-sig"))))
    assert rows[2][:2] == ["sample", "'=cmd|<script>alert(1)</script>"]
    assert download(visitor, "loadings-1.csv").decode("utf-8-sig").splitlines()[2].startswith("252.5,")
    report = download(visitor, "report.html").decode()
    assert "Swampwatch 0." in report
    assert not any(text in report for text in ("<script>alert", "<b>mine", "(6), <i>"))


def buttons(shown, piece):
    """Each button's message, by its words."""
    found = BeautifulSoup(shown[f"html:{piece}"], "html.parser").select("button[data-action]")
    return {
        b.text: (b["data-action"], json.loads(b["data-json"]) if b.get("data-json") else b.get("data-value"))
        for b in found
    }


def test_cancelling_and_refused_input_lose_nothing(visit):
    visitor = give(visit(page="data"), "a.npy", npy(TENSOR))
    before = dict(visitor.settle())
    for disturb in (
        lambda: visitor.send(rank="4"),
        lambda: visitor.send(max_rank="2"),
        lambda: visitor.send("begin", {"name": "b.npy", "size": 999, "trace": False}),
    ):
        disturb()
        visitor.look()
        visitor.send("cancel")
        assert visitor.look() | {"html:notices": "", "progress": None} == before | {"html:notices": ""}
    give(visitor, "the pasted text", b"", trace=True)
    assert visitor.look()["html:verdict"] == before["html:verdict"]
    give(visitor, "the pasted text", b"hello", trace=True).settle()
    visitor.send(*buttons(visitor.shown, "ways")["Back to a.npy"])
    assert visitor.look()["html:verdict"] == before["html:verdict"]


def test_a_new_files_verdict_never_stands_over_the_old_curves(visit):
    visitor = give(visit(page="data"), "a.npy", npy(TENSOR))
    old = drawn(visitor.settle(), "whole")
    give(visitor, "b.npy", npy(np.ones((3, 4, 5)))).wait_until(lambda shown: "rank is 1" in shown["html:verdict"])
    assert drawn(visitor.shown, "whole") != old
    assert not visitor.shown["linkable"]


def test_another_variable_needs_no_new_upload(visit):
    np.savez(out := io.BytesIO(), first=TENSOR, second=np.ones((3, 4, 5)))
    visitor = give(visit(page="data"), "a.npz", out.getvalue())
    for name, verdict in (("first", "rank is 3"), ("second", "rank is 1")):
        visitor.send("choose", name)
        assert verdict in visitor.settle()["html:verdict"]
        assert visitor.shown["html:read"].count("<option") == 2


def test_trying_again_is_offered_only_where_it_can_help(visit):
    assert "Try again" not in give(visit(page="data"), "a.npy", b"not an array").settle()["html:notices"]


def test_long_loadings_keep_their_peaks_and_their_labels():
    factor, labels = np.full((5000, 1), 0.0004), [f"station_north_{place:04}" for place in range(5000)]
    factor[1234] = 0.7
    plot = loadings_plot(factor, labels)
    assert max(plot.marks[0].y) == 0.7
    assert "term 1 at station_north_1234: 0.7" in plot.marks[0].texts
    assert len(set(plot.x.ticks.values())) == len(plot.x.ticks) > 2


def test_an_upload_is_private_and_gone_when_its_browser_leaves(visit):
    gc.collect()
    cached, held = set(results._CACHE), memory.held_bytes()
    mine, theirs = give(visit(page="data"), "a.npy", npy(TENSOR)), visit(page="data")
    assert "The rank is 3" in mine.settle()["html:verdict"]
    assert (theirs.settle()["html:verdict"], theirs.send("download", "factors.npz")) == ("", {})
    assert set(results._CACHE) == cached
    mine.page.close()
    gc.collect()
    assert memory.held_bytes() == held
    assert not results.SCANS._jobs
    assert not results.READS._jobs


def test_leaving_ends_a_large_scan(visit):
    visitor = give(visit(page="data"), "a.npy", npy(np.random.default_rng(0).random((15, 40, 7000), dtype=np.float32)))
    while not (visitor.look()["html:read"] and multiprocessing.active_children()):
        time.sleep(0.01)
    assert "15×40×7000" in visitor.shown["html:read"]
    (worker,) = multiprocessing.active_children()
    visitor.page.close()
    while worker.exitcode is None:
        time.sleep(0.01)
    assert worker.exitcode == -signal.SIGKILL


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ({"name": "a.npy", "size": 10**9, "trace": False}, "limit of 100 MB"),
        ({"name": "a.txt", "size": 10**7, "trace": True}, "limit of 5 MB"),
        ({"name": "a.exe", "size": 10, "trace": False}, "cannot be read"),
        ({"name": "a.npy", "size": 2, "trace": False}, "longer than"),
    ],
)
def test_the_server_refuses_before_it_takes_the_bytes(visit, file, cause):
    visitor = visit(page="data")
    visitor.send("begin", file)
    visitor.send("chunk", "AAAAAAAA")
    assert cause in visitor.look()["html:notices"]


def test_refits_do_not_wait_for_scans(visit):
    gate, others = threading.Event(), results.Results(lambda: None)
    for key in range(4):
        others.private(key, lambda progress: gate.wait(60), results.SCANS)
    assert "refitted" in visit(seed=77, cap=100).settle()["html:source"]
    assert len(results.SCANS) == 4
    gate.set()
    others.close()


def test_an_infinite_entry_is_named(visit):
    values = TENSOR.copy()
    values[1, 2, 3] = np.inf
    assert "(1, 2, 3)" in give(visit(page="data"), "a.npy", npy(values)).settle()["html:notices"]


@pytest.mark.parametrize(
    ("name", "verdict"),
    list(
        zip(
            EXAMPLES,
            [
                "The rank is 3",
                "The rank is 3",
                "arbitrarily close",
                "No rank",
                "7 terms fit exactly",
                "No best fit of rank 2",
                "still falling",
            ],
            strict=True,
        )
    ),
)
def test_each_example_gets_its_verdict(visit, name, verdict):
    assert verdict in visit(page="data", example=name).settle()["html:verdict"]


def test_an_upload_reserves_only_what_it_needs(visit, monkeypatch):
    gc.collect()
    monkeypatch.setattr(memory, "ALL_BYTES", memory.held_bytes() + 200_000)
    held = upload.Upload({"name": "held.npy", "size": 110_000, "trace": False})
    assert "The rank is 3" in give(visit(page="data"), "small.npy", npy(TENSOR)).settle()["html:verdict"]
    np.savez_compressed(packed := io.BytesIO(), np.ones((30, 30, 30)))
    assert "no room" in give(visit(page="data"), "packed.npz", packed.getvalue()).settle()["html:notices"]
    with pytest.raises(ValueError, match="no room"):
        upload.Upload({"name": "large.npy", "size": held.size, "trace": False})
