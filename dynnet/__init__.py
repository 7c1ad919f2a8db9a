"""Community Hawkes and latent space models for networks that change over time."""

__version__ = "0.3.0"

import lazy_loader

# Names load on first use, so importing dynnet costs nothing. The stub lists them.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
