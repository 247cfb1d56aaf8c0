"""The JAX back end: it traces a round of plain numpy code, and compiles a loop over it."""
