"""Dense kernels for blocks so small that a call to BLAS would cost more than the work.

Offsets are unsigned where a loop starts at one: numba then drops its test for a negative
index, and the loop is vectorised.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ..compiled import Matrix, Vector, kernel


@kernel
def dot(first: Vector, second: Vector, length: int) -> float:
    total = 0.0
    for i in range(length):
        total += first[i] * second[i]
    return total


@kernel
def copy(source: NDArray, target: NDArray, length: int) -> None:
    for i in range(length):
        target[i] = source[i]


@kernel
def add_multiple(factor: float, source: Vector, target: Vector, length: int) -> None:
    for i in range(length):
        target[i] += factor * source[i]


@kernel
def row_dots(rows: Matrix, count: int, length: int, vector: Vector, out: Vector) -> None:
    """``out[:count] = rows[:count, :length] @ vector``."""
    whole = count - count % 4
    for row in range(0, whole, 4):
        a = b = c = d = 0.0
        for i in range(length):
            a += rows[row, i] * vector[i]
            b += rows[row + 1, i] * vector[i]
            c += rows[row + 2, i] * vector[i]
            d += rows[row + 3, i] * vector[i]
        out[row], out[row + 1], out[row + 2], out[row + 3] = a, b, c, d
    for row in range(whole, count):
        out[row] = dot(rows[row], vector, length)


@kernel
def combine_rows(rows: NDArray, count: int, weights: NDArray, out: NDArray) -> None:
    """``out[:width] = weights[:count] @ rows[:count]``.

    It starts where ``row_dots`` ends, so that each finds the other's last rows in the cache.
    """
    width = rows.shape[1]
    whole = count - count % 4
    for i in range(width):
        out[i] = 0
    for row in range(whole - 4, -1, -4):
        a, b, c, d = weights[row], weights[row + 1], weights[row + 2], weights[row + 3]
        for i in range(width):
            out[i] += (
                a * rows[row, i]
                + b * rows[row + 1, i]
                + c * rows[row + 2, i]
                + d * rows[row + 3, i]
            )
    for row in range(whole, count):
        a = weights[row]
        for i in range(width):
            out[i] += a * rows[row, i]


@kernel
def product(left: NDArray, right: NDArray) -> NDArray:
    """``left @ right``, which takes longer to compile."""
    return np.dot(left, right, np.empty((len(left), right.shape[1]), left.dtype))


@kernel
def row_products(rows: Matrix) -> Matrix:
    """``rows @ rows.T``, at about half the cost."""
    size = len(rows)
    products, height = np.empty((size, size)), max(48, size // 6)
    for top in range(0, size, height):
        band = product(rows[top : top + height], rows[: top + height].T)
        for row in range(len(band)):
            for i in range(band.shape[1]):
                products[top + row, i] = products[i, top + row] = band[row, i]
    return products


@kernel
def factorize(matrix: Matrix, upper: Matrix) -> None:
    """Write U, with UᵀU = ``matrix``, into the corner of ``upper``."""
    lower = np.linalg.cholesky(matrix)
    for row in range(len(matrix)):
        for i in range(np.uint64(row), np.uint64(len(matrix))):
            upper[row, i] = lower[i, row]


@kernel
def solve_lower(upper: Matrix, size: int, x: Vector) -> None:
    """``x = U⁻ᵀ x``, four rows at a time."""
    for top in range(0, size, 4):
        end = min(top + 4, size)
        for row in range(top, end):
            x[row] /= upper[row, row]
            for below in range(row + 1, end):
                x[below] -= upper[row, below] * x[row]
        if end < size:
            a, b, c, d = x[top], x[top + 1], x[top + 2], x[top + 3]
            for i in range(np.uint64(end), np.uint64(size)):
                x[i] -= (
                    a * upper[top, i]
                    + b * upper[top + 1, i]
                    + c * upper[top + 2, i]
                    + d * upper[top + 3, i]
                )


@kernel
def solve(upper: Matrix, size: int, x: Vector) -> None:
    """``x = (UᵀU)⁻¹ x``."""
    solve_lower(upper, size, x)
    for top in range((size - 1) // 4 * 4, -1, -4):
        end = min(top + 4, size)
        if end < size:
            a = b = c = d = 0.0
            for i in range(np.uint64(end), np.uint64(size)):
                a += upper[top, i] * x[i]
                b += upper[top + 1, i] * x[i]
                c += upper[top + 2, i] * x[i]
                d += upper[top + 3, i] * x[i]
            x[top] -= a
            x[top + 1] -= b
            x[top + 2] -= c
            x[top + 3] -= d
        for row in range(end - 1, top - 1, -1):
            x[row] /= upper[row, row]
            for above in range(top, row):
                x[above] -= upper[above, row] * x[row]


@kernel
def add_outer(upper: Matrix, start: int | np.int64, size: int, x: Vector, sign: float) -> bool:
    """Make U the factor of UᵀU + sign · xxᵀ, for x zero before ``start``. Overwrites x.

    False, with U spoilt, if a subtraction cancels too many digits.
    """
    for row in range(start, size):
        pivot = upper[row, row]
        square = pivot * pivot + sign * x[row] * x[row]
        if square < 1e-10 * pivot * pivot:
            return False
        upper[row, row] = math.sqrt(square)
        cosine, sine = pivot / upper[row, row], x[row] / upper[row, row]
        signed_sine = sign * sine
        for i in range(np.uint64(row + 1), np.uint64(size)):
            old = upper[row, i]
            upper[row, i] = cosine * old + signed_sine * x[i]
            x[i] = cosine * x[i] - sine * old
    return True


@kernel
def delete_position(upper: Matrix, size: int, position: int, scratch: Vector) -> None:
    """Make U the factor of its matrix without one row and column."""
    one = np.uint64(1)
    for i in range(position, size - 1):
        scratch[i] = upper[position, i + 1]
    for row in range(size - 1):
        source = row + (row >= position)
        for column in range(np.uint64(max(row, position)), np.uint64(size - 1)):
            upper[row, column] = upper[source, column + one]
    add_outer(upper, position, size - 1, scratch, 1.0)
