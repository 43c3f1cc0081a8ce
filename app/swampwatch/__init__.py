"""The Swampwatch explorer."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from swampwatch.component.explorer import Explorer

__all__ = ["Explorer", "example", "plot"]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        from cp_engine import __version__  # `swampwatch --help` does without the engine

        return __version__
    if name != "Explorer":
        raise AttributeError(f"module 'swampwatch' has no attribute {name!r}")
    from swampwatch.component.explorer import Explorer  # Panel takes a second to import

    return Explorer


def plot(result: object, kind: str | None = None, *, x: str = "sweep", label: str = "") -> Any:
    """Draw a result as a HoloViews object, to overlay with `*` and restyle with `.opts`.

    Parameters
    ----------
    result : Fit, Trace, Diagnosis or RankChoice
        What to draw.
    kind : str, optional
        A trace's column (`error`, `largest_term`, `cosine` or `condition`), `ranks` or `loadings`. Without it, a
        fit gives its error, a rank choice its errors by rank, and a diagnosis its loadings.
    x : {"sweep", "cost"}
        What a trace is drawn against.
    label : str, optional
        Names it in a legend.

    Returns
    -------
    holoviews.core.Dimensioned
        It shows itself in a notebook.

    Examples
    --------
    >>> type(swampwatch.plot(cp.run(cp.Leaning().tensor(), 3))).__name__
    'Curve'
    """
    from swampwatch import notebook  # HoloViews takes a second to import, which the command line must not pay

    return notebook.plot(result, kind, x=x, label=label)


def example(name: str) -> Any:
    """Return one of the Your data page's examples.

    Parameters
    ----------
    name : str
        Such as "spectra", "plateau" or "swamp". A wrong name is answered with all of them.

    Returns
    -------
    LabelledTensor
        The example “trace” is an error log instead.

    Examples
    --------
    >>> swampwatch.example("swamp").shape
    (6, 6, 6)
    """
    from swampwatch.your_data import examples

    return examples.example(name)
