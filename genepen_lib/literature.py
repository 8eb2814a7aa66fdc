"""What the literature ties to a disease: scores for genes, and tests of a selection."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__package__, __file__)
