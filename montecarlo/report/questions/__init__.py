"""Answers each kind of question in a study."""
