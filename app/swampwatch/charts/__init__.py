"""Result -> plot. HoloViews draws each chart once, empty; frames then fill its named data sources."""
