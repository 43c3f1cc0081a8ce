"""Finding the best fit at a rank, for `fit` and for the verdicts alike."""
