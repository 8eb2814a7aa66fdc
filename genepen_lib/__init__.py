"""Network-based biomarker discovery. The public names are listed in ``__init__.pyi``."""

import lazy_loader

# Loaded on first use, so that the command starts without importing the scientific stack.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
