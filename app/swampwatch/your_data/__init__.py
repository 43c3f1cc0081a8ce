"""An analyst's own tensor or trace: the upload, the work on it, and what can be taken away."""
