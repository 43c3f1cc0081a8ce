import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

import cp_engine as cp
from cp_engine.store.cache import FOLDER, Store
from cp_engine.store.grid import GRID, Setting
from cp_engine.store.survey import SurveySpec, films_by_tensor, stored_survey
from swampwatch.site.shipped import SHIPPED

STALE = "The precomputed files are stale. Run `swampwatch precompute`."


def test_everything_is_shipped_whole_and_small():
    store = Store()
    assert [spec for spec in SHIPPED if store.load(spec) is None] == [], STALE
    listed = {entry["file"] for entry in json.loads((FOLDER / "manifest.json").read_text())["entries"].values()}
    assert {path.name for path in FOLDER.iterdir() if path.is_file()} == listed | {"manifest.json"}
    assert sum(path.stat().st_size for path in FOLDER.rglob("*")) < 25e6


@pytest.mark.parametrize("setting", [Setting(), *GRID[29::141]])
def test_shipped_surveys_equal_a_refit(setting):
    # Late sweeps and sweeps at rounding level differ between processors; the rest must not.
    spec = stored_survey(setting)
    shipped, fresh = Store().load(spec), spec.result(spec.compute())
    early = (shipped.sweeps <= 30) & (shipped.curves > 1e-6) & (fresh.curves > 1e-6)
    np.testing.assert_allclose(shipped.curves[early], fresh.curves[early], rtol=1e-4, err_msg=STALE)
    before_rounding = shipped.stop_sweep < 0.8 * shipped.stops(cp.Usual())[0][..., None]
    firm = before_rounding & (shipped.stop_sweep < 200) & (shipped.stop_error > 1e-6)
    assert np.mean(shipped.stop_sweep[firm] == fresh.stop_sweep[firm]) > 0.98, STALE
    assert shipped.named_ranks(cp.Window(1e-2)) == fresh.named_ranks(cp.Window(1e-2)), STALE


def test_a_stored_stop_is_the_one_that_the_whole_trace_gives():
    spec = replace(stored_survey(Setting(seed=1)), tensors=(0,), ranks=(3,))
    survey, (runs,) = spec.result(spec.compute()), films_by_tensor(spec.setting, [0], 3)
    traces = [run.trace for run in runs]
    for rule in spec.rules:
        sweeps, errors = survey.stops(rule)
        assert sweeps[0, 0].tolist() == [stop.sweep for stop in rule.stops(traces)]
        assert errors[0, 0] == pytest.approx([t.error[s - 1] for t, s in zip(traces, sweeps[0, 0])], rel=2**-17)


@pytest.mark.parametrize("damage", ["flip", "cut", "swap", "delete", "manifest"])
def test_a_damaged_store_gives_nothing(tmp_path, damage):
    spec, other = (SurveySpec(Setting(cap=20, seed=seed)) for seed in (0, 1))
    Store(tmp_path).save([spec, other])
    assert Store(tmp_path).load(spec).curves.shape[:3] == (6, 4, 5)
    manifest = tmp_path / "manifest.json"
    file, second = (tmp_path / entry["file"] for entry in json.loads(manifest.read_text())["entries"].values())
    data = file.read_bytes()
    {
        "flip": lambda: file.write_bytes(data[:500] + bytes([data[500] ^ 1]) + data[501:]),
        "cut": lambda: file.write_bytes(data[:500]),
        "swap": lambda: shutil.copy(second, file),
        "delete": file.unlink,
        "manifest": lambda: manifest.write_text("[1"),
    }[damage]()
    assert Store(tmp_path).load(spec) is None


def test_a_key_holds_only_what_differs_from_defaults_that_never_change():
    assert repr(Setting(noise=0.01, size=6)) == "Setting(noise=0.01)"
    first = {"noise": 0, "cosine": 0.9, "spread": 20, "family": "leaning", "size": 6, "seed": 0, "cap": 6000}
    assert Setting(**first, ridge=0, start="random") == Setting()
