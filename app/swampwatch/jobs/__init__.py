"""Background work and its results, shared between browsers."""
