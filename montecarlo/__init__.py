"""Find out what a tabletop house rule really does, and what its numbers should be."""

import lazy_loader

from montecarlo.version import __version__ as __version__

# The public names are in __init__.pyi. Each is imported on first use, so that commands start at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
