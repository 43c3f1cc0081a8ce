import gc
import os
import shutil
import subprocess
import sys
import weakref

from cp_engine.store.survey import SurveySpec
from swampwatch.jobs import results
from swampwatch.shell.page import OPENING
from tests.driving import ROOT


def test_thirty_refits_are_served_in_turn_and_equal_ones_once(visit, monkeypatch):
    computed, compute = [], SurveySpec.compute

    def counted(spec, progress):
        computed.extend([spec.setting.seed] * (len(spec.tensors) > 1))
        return compute(spec, progress)

    monkeypatch.setattr(SurveySpec, "compute", counted)
    visitors = [visit(seed=500 + number % 30, cap=50) for number in range(45)]
    for visitor in visitors:
        visitor.look()
    assert not visit(**OPENING | {"delta": 1e-3}).look()["busy"]
    assert all("refitted" in visitor.settle()["html:source"] for visitor in visitors)
    assert computed == list(range(500, 530))


def test_two_hundred_visitors_leave_nothing_behind(visit):
    pages = []
    for number in range(200):
        visitor = visit(seed=1000 + number, size=12, cap=20000) if number % 4 == 0 else visit()
        visitor.look()
        visitor.page.close()
        pages.append(weakref.ref(visitor.page))
        visitor.page = None
    assert len(results.FITS) == 0
    assert "refitted" in visit(seed=999, cap=10).settle()["html:source"]  # so nothing is still ahead of it
    gc.collect()
    assert not any(page() for page in pages)


def test_a_fit_works_where_no_cache_can_be_written(tmp_path):
    # A file in a folder's place stops even root from writing there.
    shutil.copytree(ROOT / "cp_engine", tmp_path / "cp_engine", ignore=shutil.ignore_patterns("__pycache__"))
    for path in (tmp_path / "cp_engine/solvers/compiled/__pycache__", home := tmp_path / "home"):
        path.touch()
    code = "import cp_engine as cp; print(cp.__file__, cp.run(cp.Random().tensor(), 3).error < 1e-9)"
    environment = os.environ | dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(home))
    printed = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert printed.stdout.split() == [str(tmp_path / "cp_engine/__init__.py"), "True"], printed.stderr
