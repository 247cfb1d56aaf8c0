"""Looking into a game: stronger comparators, and the terms that make up the regret."""
