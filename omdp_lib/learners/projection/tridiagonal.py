"""Linear systems in which each layer's unknowns meet only those of the layers beside it."""

from typing import Any

import numpy as np

from omdp_lib.core.types import Array

DENSE = 32
"""Up to this many unknowns, one call to the solver is quicker than one for each layer."""

CALL = 120_000
"""It is also quicker if the problems times the cube of the unknowns are below this, per layer."""


def assemble(below: Array, diagonal: Array, above: Array) -> Array:
    """Return the whole matrices ``[problem, row, column]`` with these three bands of blocks."""
    L, W, _, n = diagonal.shape
    matrix, k = np.zeros_like(diagonal, shape=(L, W, L, W, n)), np.arange(L)
    matrix[k, :, k], matrix[k[1:], :, k[:-1]], matrix[k[:-1], :, k[1:]] = diagonal, below, above
    return matrix.reshape(L * W, L * W, n).transpose(2, 0, 1)


def solve_tridiagonal(below: Array, diagonal: Array, above: Array, right: Array) -> Array:
    """Solve ``below[l - 1] v[l - 1] + diagonal[l] v[l] + above[l] v[l + 1] = right[l]``.

    The blocks are ``[layer, row, column, problem]``, and v is ``[layer, row, problem]``.

    >>> ones = np.ones((2, 1, 1, 1))
    >>> solve_tridiagonal(ones[1:], 3 * ones, ones[1:], 8 * ones[..., 0]).round(9).ravel()
    array([2., 2.])
    """
    L, W, n = right.shape
    if L * W <= DENSE or n * (L * W) ** 3 <= CALL * L:
        matrix = assemble(below, diagonal, above)
        solved: Any = np.linalg.solve(matrix, right.reshape(-1, n).T[..., None])
        return solved.T.reshape(L, W, n)

    below, diagonal, above = (m.transpose(0, 3, 1, 2) for m in (below, diagonal, above))
    right = right.swapaxes(1, 2)[..., None]
    # From the last layer back, find v[l] = solution[l][..., -1:] - solution[l][..., :-1] v[l - 1].
    solution: dict[int, Any] = {}
    for k in reversed(range(L)):
        matrix, side = diagonal[k], right[k]
        if k + 1 < L:
            known = above[k] @ solution[k + 1]
            matrix, side = matrix - known[..., :-1], side - known[..., -1:]
        solution[k] = np.linalg.solve(
            matrix, np.concatenate([below[k - 1], side], -1) if k else side
        )
    v = [solution[0]]
    for k in range(1, L):
        v.append(solution[k][..., -1:] - solution[k][..., :-1] @ v[-1])
    return np.stack(v)[..., 0].swapaxes(1, 2)
