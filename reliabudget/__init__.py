"""Budget the reliability of AI-agent workflows. docs/api.md lists the public names; the rest is internal."""

import lazy_loader

__version__ = "0.3.0"

# Each name in __init__.pyi loads on first use, so modelling never waits for a widget or chart library.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
