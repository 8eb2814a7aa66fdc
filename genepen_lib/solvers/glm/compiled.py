"""How the solver is compiled: kernels, cached entry points and mutable records."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast, get_args

import numpy as np
from numba import from_dtype, njit, types
from numba.experimental import structref
from numba.extending import overload
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

Vector = Annotated[NDArray[np.float64], types.float64[::1]]
Matrix = Annotated[NDArray[np.float64], types.float64[:, ::1]]
Vector32 = Annotated[NDArray[np.float32], types.float32[::1]]
Matrix32 = Annotated[NDArray[np.float32], types.float32[:, ::1]]
Indices = Annotated[NDArray[np.int64], types.int64[::1]]

# Sums may be reordered, which lets them use vector instructions. NaN and inf keep their meaning.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
_FILES = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
_SOURCES = b"".join(source for source in _FILES if b"kernel" in source)


def kernel(function: Function) -> Function:
    """Compile a function that only other compiled functions call."""
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}
    return cast(Function, njit(function, **options))


def entry_point(function: Function) -> Function:
    """Compile a function that Python calls, and cache it on disk with all that it calls."""
    # numba watches only the function's own file, so the cache is named after all of them.
    function.__qualname__ += "_" + hashlib.sha256(_SOURCES).hexdigest()[:12]
    return cast(Function, njit(function, cache=True, nogil=True, **_OPTIONS))


@structref.register
class _RecordType(types.StructRef):
    pass


def record(cls: Class) -> Class:
    """Let compiled code make ``cls()``, with the annotated fields unset. Cacheable, unlike a
    jitclass."""
    fields = [
        (name, get_args(kind)[1] if get_args(kind) else from_dtype(np.dtype(kind)))
        for name, kind in cls.__annotations__.items()
    ]
    numba_type = _RecordType(fields)
    overload(cls)(lambda: lambda: structref.new(numba_type))  # type: ignore[call-arg]
    return cls
