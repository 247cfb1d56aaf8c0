"""Relative-entropy projections on to occupancy measures, and their solvers."""
