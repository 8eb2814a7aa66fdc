"""The page that a notebook builds."""

import lazy_loader

# Loaded on first use: the runner needs the templates here without the scientific stack.
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submod_attrs={"report": ["Report"]})
