"""What both models share: compilation, threads, saving, plots, the command."""

import lazy_loader

# dn.plot is looked up as an attribute of this package.
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["plot"])
