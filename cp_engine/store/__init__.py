"""The dials' grid, the surveys of its settings, and their cache in `precomputed/`."""
