"""What the engine needs that has nothing to do with tensors: compiling, threads, progress, notation and files."""
