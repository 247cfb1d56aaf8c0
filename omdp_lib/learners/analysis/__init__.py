"""Exact calculations about a learner, in place of simulating it."""
