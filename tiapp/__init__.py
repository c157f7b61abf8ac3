"""A desktop laboratory for transitive inference. `run` is the place to start."""

import lazy_loader

from tiapp.version import VERSION as __version__

# __init__.pyi lists the public names. Each loads on first use, so the window opens without pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
