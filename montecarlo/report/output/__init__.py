"""Writes pages to a folder, as HTML, Markdown and CSV."""
