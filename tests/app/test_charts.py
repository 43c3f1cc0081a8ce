import re
from dataclasses import replace

import pytest
from bokeh.core.property.vectorization import Field
from bokeh.models import GlyphRenderer, Range1d

from swampwatch.drawings import drawing, drawings_store
from swampwatch.pages import page_class
from swampwatch.pages.page import TITLES


@pytest.fixture(scope="module", params=TITLES)
def drawn(request):
    return request.param, page_class(request.param).charts()


def test_frames_fill_every_column_that_holoviews_draws(visit, drawn):
    name, charts = drawn
    frame, filled = visit(page=name, example="spectra", answers="f", seed=0).settle(), 0
    for chart in charts.values():
        for layer in chart.select(GlyphRenderer):
            fields = {
                value.field for value in layer.glyph.properties_with_values().values() if isinstance(value, Field)
            }
            if (columns := frame.get(f"data:{layer.data_source.name}")) is not None:
                filled += 1
                assert fields <= set(columns)
                assert len({len(column) for column in columns.values()}) == 1
    assert filled == sum(key.startswith("data:") for key in frame)


def test_the_shipped_drawing_is_current(drawn):
    name, charts = drawn
    store, spec = drawings_store(), replace(page_class(name).drawing_spec(), charts=lambda: charts)
    if not store.folder.is_dir():
        pytest.skip("no drawings are shipped for this Bokeh release")
    shipped, fresh = store.load(spec), spec.result(spec.compute())
    assert shipped, "Run `swampwatch precompute --missing`."
    for pattern in (r'"name":"([^"]+)"', r'"(?:axis_label|ticks|line_width)":(\[.*?\]|[^,}]+)'):
        assert sorted(re.findall(pattern, shipped.script)) == sorted(re.findall(pattern, fresh.script))


@pytest.mark.parametrize("name", TITLES)
def test_no_live_model_can_share_an_id_with_a_drawing(name):
    drawn, live_prefix = drawing(page_class(name).drawing_spec()), Range1d().id.rstrip("0123456789")
    ids = set(re.findall(r'"\$?id":"([^"]+)"', drawn.script))
    assert set(re.findall(r'data-root-id="([^"]+)"', "".join(drawn.elements.values()))) < ids
    assert not any(re.fullmatch(rf"{live_prefix}\d+", id) for id in ids)
