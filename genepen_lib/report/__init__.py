"""``Report`` builds a notebook's page, and a module for each topic puts its results into words."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
