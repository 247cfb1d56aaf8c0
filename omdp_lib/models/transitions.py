"""From a user's transition probabilities, dense or sparse, to a checked kernel."""

from typing import Any

from omdp_lib.core import labels, validate
from omdp_lib.models.kernel import Kernel


def as_kernel(P: Any, actions: bool) -> Kernel:
    """Return the kernel of a read-only copy of an MDP's `P`, or without `actions` a chain's."""
    if hasattr(P, "tocsr"):
        from omdp_lib.models import sparse

        validate.shaped("P", P, row=None, y=None)
        if not actions:
            validate.shaped("P", P, x=P.shape[0], y=P.shape[0])
        if P.shape[0] % P.shape[1]:
            raise ValueError(
                f"P has shape {P.shape}, but a sparse P must have shape (X * A, X), "
                "with the row x * A + a for state x and action a"
            )
        return sparse.checked(P)
    labels.require_same_axes("P", P)
    array = validate.floats("P", P)
    X = len(array) if array.ndim else None
    validate.shaped("P", array, **({"x": X, "a": None, "y": X} if actions else {"x": X, "y": X}))
    matrix = validate.probabilities("P", array).reshape(-1, len(array))
    matrix.flags.writeable = False
    return Kernel(matrix)
