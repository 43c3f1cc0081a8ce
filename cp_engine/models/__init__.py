"""A fitted model: what it carries, its files, and its use on new samples."""
