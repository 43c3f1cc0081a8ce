"""The Swampwatch explorer."""

from typing import Any


def plot(result: object, kind: str | None = None, *, x: str = "sweep", label: str = "") -> Any:
    """A fit, trace, diagnosis or rank choice as a HoloViews object, to overlay with `*` and restyle with `.opts`.

    `kind` is a trace's column (`error`, `largest_term`, `cosine` or `condition`), `ranks` or `loadings`. Without it, a
    fit gives its error, a rank choice its errors by rank, and a diagnosis its loadings. A trace is drawn against `x`,
    which is `sweep` or `cost`, and `label` names it in a legend.
    """
    from swampwatch import notebook  # HoloViews takes a second to import, which the command line must not pay

    return notebook.plot(result, kind, x=x, label=label)


def example(name: str) -> Any:
    """One of the Your data page's examples, such as "spectra"."""
    from swampwatch.your_data import examples

    return examples.example(name)
