"""How all numba code is compiled: kernels, cached entry points and mutable records."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast, get_args

import numpy as np
from numba import from_dtype, njit, types
from numba.experimental import structref
from numba.extending import overload
from numpy.typing import NDArray

from .numba_tuning import OnePassCompiler, cache_where_possible

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

Vector = Annotated[NDArray[np.float64], types.float64[::1]]
Matrix = Annotated[NDArray[np.float64], types.float64[:, ::1]]
Vector32 = Annotated[NDArray[np.float32], types.float32[::1]]
Matrix32 = Annotated[NDArray[np.float32], types.float32[:, ::1]]
Codes = Annotated[NDArray[np.int16], types.int16[:, ::1]]
Indices = Annotated[NDArray[np.int64], types.int64[::1]]

# Sums may be reordered, which lets them use vector instructions. NaN and inf keep their meaning.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile a function that only other compiled functions call."""
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}
    return cast(Function, njit(function, **options))


def entry_point(function: Function) -> Function:
    """Compile a function that Python calls, and cache it on disk with all that it calls."""
    # numba watches only the function's own file, so the cache is named after its whole folder.
    function.__qualname__ += "_" + _digest_of_kernels(Path(function.__code__.co_filename).parent)
    dispatcher = njit(function, nogil=True, pipeline_class=OnePassCompiler, **_OPTIONS)
    cache_where_possible(dispatcher)
    return cast(Function, dispatcher)


@cache
def _digest_of_kernels(folder: Path) -> str:
    sources = [path.read_bytes() for path in [*sorted(folder.glob("*.py")), Path(__file__)]]
    return hashlib.sha256(b"".join(it for it in sources if b"kernel" in it)).hexdigest()[:12]


@structref.register
class _RecordType(types.StructRef):
    pass


class _Handle(structref.StructRefProxy):
    """A record that Python holds between two calls. A copy for another process is None."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()


structref.define_boxing(_RecordType, _Handle)
_RECORDS: dict[type, _RecordType] = {}


def _numba_type(kind: Any) -> Any:
    return get_args(kind)[1] if get_args(kind) else _RECORDS.get(kind) or from_dtype(np.dtype(kind))


def record(cls: Class) -> Class:
    """Let compiled code make ``cls()``, with the annotated fields unset. Cacheable, unlike a
    jitclass."""
    fields = [(name, _numba_type(kind)) for name, kind in cls.__annotations__.items()]
    numba_type = _RECORDS[cls] = _RecordType(fields)
    overload(cls)(lambda: lambda: structref.new(numba_type))  # type: ignore[call-arg]
    return cls


def reference_to(cls: Any) -> Any:
    """For compiled code: ``reference(*named_tuple)`` has its fields, and is cheap to pass on."""
    reference = type(f"{cls.__name__}Reference", (), {})
    structref.define_constructor(reference, _RecordType, cls._fields)
    return reference
