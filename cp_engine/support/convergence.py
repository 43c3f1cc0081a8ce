"""The warning that a fit has not arrived."""

import warnings
from collections.abc import Iterable


class ConvergenceWarning(UserWarning):
    """Issued by `fit` if the terms diverge or the budget runs out, and by `project` on such a model.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     found = cp.fit(cp.BorderRank().tensor(), 2)
    >>> [each.category for each in caught] == [cp.ConvergenceWarning]
    True
    """


def warn(texts: Iterable[str]) -> None:
    """Issue one warning with all these texts, if there are any, at the line that called our caller."""
    if text := " ".join(texts):
        warnings.warn(text, ConvergenceWarning, stacklevel=3)
