"""Results as text and files: HTML from templates, empty charts, CSV, and pages that need no server."""
