import pytest

from montecarlo.report.output import editions


@pytest.fixture
def no_drawing(monkeypatch):
    """Figures take most of a report's time, and many tests are not about them."""
    monkeypatch.setattr(editions, "_drawn", lambda figure: None)
    monkeypatch.setattr(editions.plots, "to_png", lambda drawing: b"png")
    monkeypatch.setattr(editions.plots, "to_svg", lambda drawing: "<svg/>")
