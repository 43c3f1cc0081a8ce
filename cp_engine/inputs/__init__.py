"""Whatever a caller gives as a tensor -> checked values, with the names of their modes and slices."""
