"""Reads users' files as text or as rows of cells, within stated limits, and writes output safely."""

from montecarlo.disk.text import StrPath, read_bytes, read_text

__all__ = ["StrPath", "read_bytes", "read_text"]
