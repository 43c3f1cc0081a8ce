"""What can be known before a sweep: how low a fit can go, how fast it closes in, and whether a best one exists."""
