"""The settings: each says how a round is played, scored and compared."""
