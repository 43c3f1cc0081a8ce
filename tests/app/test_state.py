from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cp_engine.support.notation import number, percent, power, thousands
from swampwatch.explore.state import ExploreState


def test_a_bad_value_falls_back_alone():
    state = ExploreState()
    notices = state.apply({"noise": "1%", "cosine": "2", "delta": "1e-4", "size": "500", "cap": "nan", "other": "x"})
    assert (state.noise, state.cosine, state.delta, state.size, state.cap) == (0.01, 0.9, 1e-4, 6, 6000)
    assert [notice.split()[0] for notice in notices] == ["cosine", "size", "cap"]


texts = st.text() | st.floats().map(str) | st.integers(-2, 30).map(str) | st.floats(0, 1).map(str) | st.just("Random")


@given(st.dictionaries(st.sampled_from(list(ExploreState.defaults())), texts))
def test_any_state_survives_its_own_link(given_texts):
    state, again = ExploreState(), ExploreState()
    state.apply(given_texts)
    assert again.apply(dict(parse_qsl(state.query()))) == []
    assert again.texts() == state.texts()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (power(0.0010000000002), "10⁻³"),
        (power(2.5e-13), "2.5×10⁻¹³"),
        (percent(0.001), "0.1%"),
        (percent(1), "100%"),
        (number(0.00849), "0.0085"),
        (number(123456, 7), "123,456"),
        (thousands(4230), "4.2k"),
    ],
)
def test_numbers_read_as_people_write_them(text, expected):
    assert text == expected
