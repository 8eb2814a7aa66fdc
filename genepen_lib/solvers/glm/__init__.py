"""One certified solver for logistic, squared and Cox losses with a convex quadratic penalty.

With the signs of the selected genes fixed, the problem is smooth in u = |w| ≥ 0. ``newton``
solves that on the ``free_set`` with the help of a ``preconditioner``, ``screening`` finds the
genes that should join from the bounds of ``references``, ``certificate`` bounds the distance to the
optimum, and ``path`` walks through the values of α. Only ``loss`` knows what is predicted.
The mathematics is in docs/methods.md.
"""
