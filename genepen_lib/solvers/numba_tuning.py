"""Two changes to numba's ways: it compiles in half the time, and survives without a disk cache."""

import gc
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from types import SimpleNamespace
from typing import Any

import numba
from numba.core.caching import FunctionCache, NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags

_NEWEST_TESTED = (0, 68)  # A later numba compiles in its own way.


class _LazyLibrary(JITCodeLibrary):
    """Becomes machine code only if Python is to call it.

    numba would optimise and assemble each function, and then again inside each of its callers.
    """

    is_assembled = False

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        defined = [it for it in module.functions if not it.is_declaration]
        super()._optimize_functions(SimpleNamespace(functions=defined))

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        if not self.is_assembled and any(it.name == name for it in self.get_defined_functions()):
            super()._optimize_final_module()
            super()._finalize_final_module()
            self.is_assembled = True
        return super().get_pointer_to_function(name) if self.is_assembled else 0

    @property
    def codegen(self) -> Any:
        return self._codegen if self.is_assembled else SimpleNamespace(set_env=lambda *_: None)


@cache
def _default_flags() -> dict[str, Any]:
    return {name: option.default for name, option in Flags.options.items()}


def _flag_values(flags: Any) -> dict[str, Any]:
    """A faster ``Flags.values``, which numba calls 100,000 times for the solver."""
    return _default_flags() | flags._values


class OnePassCompiler(Compiler):
    """Optimises a function once, together with all that it calls."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        with ExitStack() as afterwards:
            if numba.version_info.short <= _NEWEST_TESTED:
                for owner, name, ours in (  # Under numba's global lock
                    (self.state.targetctx.codegen(), "_library_class", _LazyLibrary),
                    (Flags, "values", _flag_values),
                ):
                    afterwards.callback(setattr, owner, name, getattr(owner, name))
                    setattr(owner, name, ours)
            if gc.isenabled():
                afterwards.callback(gc.enable)
            gc.disable()  # Compiling makes millions of objects that stay.
            return super().compile_extra(function)


class _ForgivingCache(FunctionCache):
    def load_overload(self, *arguments: Any) -> Any:
        with suppress(OSError):
            return super().load_overload(*arguments)

    def save_overload(self, *arguments: Any) -> None:
        with suppress(OSError):
            super().save_overload(*arguments)


def cache_where_possible(dispatcher: Any) -> None:
    """As ``cache=True``, but a disk that is read-only or full only costs the next process time."""
    try:
        dispatcher._cache = _ForgivingCache(dispatcher.py_func)
    except RuntimeError:  # No folder can be written.
        dispatcher._cache = NullCache()
