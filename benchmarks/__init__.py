"""Speed and memory, beside what a user would otherwise write. `make bench` runs it."""
