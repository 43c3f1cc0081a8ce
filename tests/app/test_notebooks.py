from importlib.metadata import version

import holoviews as hv
import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

import cp_engine as cp
import swampwatch
from cp_engine.support.notation import percent
from tests.driving import ROOT

TENSOR = cp.Random(noise=0.01).tensor()


@pytest.fixture(scope="module")
def results():
    fit = cp.run(TENSOR, 3, solver=cp.LineSearch())
    return {"fit": fit, "trace": fit.trace, "diagnosis": cp.diagnose(TENSOR, 3), "choice": cp.choose_rank(TENSOR)}


@pytest.mark.parametrize("name", ["fit", "trace", "diagnosis", "choice"])
def test_a_result_prints_in_a_few_lines_and_shows_as_a_table(results, name):
    text, html = repr(results[name]), results[name]._repr_html_()
    assert len(text.splitlines()) <= 10
    assert max(map(len, text.splitlines())) <= 100
    assert html.count("<tr>") == len(results[name].summary()[1])
    assert f"{results['fit'].error:.3g}" in text or percent(results["fit"].error, 3) in text


def test_plots_hold_the_results_own_numbers_and_overlay(results):
    fit, choice = results["fit"], results["choice"]
    np.testing.assert_array_equal(swampwatch.plot(fit, x="cost").array().T, [fit.trace.cost, fit.trace.error])
    assert swampwatch.plot(choice).get(0)["error"].tolist() == [each.error for each in choice.evidence.values()]
    np.testing.assert_array_equal(
        swampwatch.plot(fit, "loadings").values()[2].get(2).dimension_values(1), fit.factors[2][:, 2]
    )
    both = (swampwatch.plot(fit, label="one") * swampwatch.plot(fit.trace, label="two").opts(color="red")).opts(
        title="Both"
    )
    overlaid = swampwatch.plot(fit, "loadings", label="one") * swampwatch.plot(choice, "loadings", label="two")
    assert [len(panel) for panel in overlaid] == [6, 6, 6]
    for drawn in (both, overlaid, *map(swampwatch.plot, results.values()), swampwatch.plot(choice, "loadings")):
        assert hv.render(drawn).references()


@pytest.mark.parametrize(
    ("name", "options", "cause"), [("choice", {"kind": "error"}, "ranks, loadings"), ("fit", {"x": "time"}, "cost")]
)
def test_a_plot_that_cannot_be_made_names_the_choices(results, name, options, cause):
    with pytest.raises(ValueError, match=cause):
        swampwatch.plot(results[name], **options)


def test_the_problem_set_runs_and_gives_no_answer_away():
    notebook = nbformat.read(ROOT / "docs/problems.ipynb", as_version=4)
    assert not any("assert" in cell.source or "# Answer" in cell.source for cell in notebook.cells)
    NotebookClient(notebook, timeout=300).execute()


def test_the_answers_run_alone_and_check_themselves():
    notebook = nbformat.read(ROOT / "docs/answers.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("assert" in cell.source for cell in notebook.cells) == 8
    assert sum("application/vnd.holoviews_exec.v0+json" in output.get("data", {}) for output in outputs) >= 3


def test_both_packages_give_the_version_that_is_installed():
    assert cp.__version__ == swampwatch.__version__ == version("swampwatch")
