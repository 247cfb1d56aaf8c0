"""A learner in your own loop, one decision at a time."""

from omdp_lib.agent.agent import Agent

__all__ = ["Agent"]
