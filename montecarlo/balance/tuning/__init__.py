"""tune: its goal, the ranking of its candidates, and its result."""
