"""`run`, its options, its `Result` and its workers."""
