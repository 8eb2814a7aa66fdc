"""Results in words. Nothing here analyses data or shows anything."""

from pkgutil import iter_modules

import lazy_loader

_topics = [module.name for module in iter_modules(__path__)]
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, _topics)
