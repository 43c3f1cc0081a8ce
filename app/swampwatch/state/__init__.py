"""What a page's link holds: one bounded class a page."""
