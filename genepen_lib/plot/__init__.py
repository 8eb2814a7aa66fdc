"""Figures. A name that ends in ``_figure`` returns a Figure; other plots take and return ``ax``."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
