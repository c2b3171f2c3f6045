"""A study: its file's keys, its resolved plan and its manifest."""
