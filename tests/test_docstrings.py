"""Every public name says what it takes and gives, and its example runs."""

import doctest
import inspect

import numpy as np
import pytest

import cp_engine as cp
import swampwatch

PUBLIC = {name: getattr(cp, name) for name in cp.__all__ if name != "TOOL_DEFAULTS"}
PUBLIC |= {name: getattr(swampwatch, name) for name in swampwatch.__all__}


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_of_a_public_name_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"cp": cp, "np": np, "swampwatch": swampwatch}
    example = doctest.DocTestParser().get_doctest(inspect.cleandoc(PUBLIC[name].__doc__), names, name, None, None)
    report = []
    results = doctest.DocTestRunner().run(example, out=report.append)
    assert results.attempted and not results.failed, "".join(report)


@pytest.mark.parametrize("name", [name for name, value in PUBLIC.items() if not inspect.isclass(value)])
def test_a_public_function_names_all_that_it_takes_and_what_it_returns(name):
    taken, _, returned = PUBLIC[name].__doc__.partition("Parameters")[2].partition("Returns")
    assert returned
    assert [each for each in inspect.signature(PUBLIC[name]).parameters if each not in taken] == []
