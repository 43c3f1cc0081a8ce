"""Result -> chart. Each module describes a chart, which is drawn once and empty, and gives the frames that fill it."""
