"""Users' files as text or as rows of cells, within stated limits. It knows nothing of what they mean."""

from montecarlo.disk.text import StrPath, read_bytes, read_text

__all__ = ["StrPath", "read_bytes", "read_text"]
