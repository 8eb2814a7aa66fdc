import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from numba import njit

from genepen_lib.solvers.glm.design import make_design
from genepen_lib.solvers.glm.references import add_reference, bound_slopes, make_references


@njit
def bounds_along(design, units):
    """For each row of residuals: the bounds before and after it becomes a reference."""
    known, out = make_references(design), np.empty((len(units), 2, len(design.codes)), np.float32)
    for row in range(len(units)):
        bound_slopes(known, units[row], out[row, 0])
        add_reference(known, design, units[row])
        bound_slopes(known, units[row], out[row, 1])
    return out


SHAPES = {
    "normal": lambda rng, size: rng.normal(size=size),
    "spiky": lambda rng, size: rng.normal(size=size) ** 15,
    "signs": lambda rng, size: np.sign(rng.normal(size=size)),
}


@settings(max_examples=60)
@given(
    n=st.sampled_from([5, 33, 300, 1024, 3001]),
    genes=st.sampled_from(list(SHAPES)),
    residuals=st.sampled_from(list(SHAPES)),
    order=st.sampled_from("CF"),
    seed=st.integers(0, 10**6),
)
def test_slopes_are_never_above_their_bounds_nor_far_below(n, genes, residuals, order, seed):
    rng = np.random.default_rng(seed)
    units = SHAPES[residuals](rng, (12, n))
    units[1::2] = units[::2] + 0.01 * units[1::2]
    X = np.array(np.c_[SHAPES[genes](rng, (n, 20)), units.T], order=order)  # Some align fully.
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    design = make_design(X, np.arange(n) % 2, np.ones(n), np.empty((n, 0)), False)
    slopes = np.abs(units @ (X - X.mean(axis=0)))
    bounds = bounds_along(design, units.astype(np.float32))
    assert (bounds >= slopes[:, None]).all()
    assert (bounds[:, 1] <= slopes + 0.05 * design.lengths).all()
