"""Direct coupling analysis at genome scale. Each command of `ccdca` is a function here."""

import lazy_loader

# The names are listed in __init__.pyi and load on first use, so the command line starts without NumPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
