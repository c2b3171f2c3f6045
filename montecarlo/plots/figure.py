"""The Figure subclass that this package creates, and so may resize."""

from typing import Any

from matplotlib.figure import Figure

from montecarlo.plots.text import quiet_glyphs


class Sheet(Figure):
    """Draws without repeating a warning for every letter that no font has."""

    def draw(self, renderer: Any) -> None:
        with quiet_glyphs():
            super().draw(renderer)

    def get_tightbbox(self, *args: Any, **kwargs: Any) -> Any:
        with quiet_glyphs():
            return super().get_tightbbox(*args, **kwargs)
