"""What plays a game: the loop over blocks of rounds, and the match of each learner."""

from omdp_lib.game.engine.loop import compare, run

__all__ = ["compare", "run"]
