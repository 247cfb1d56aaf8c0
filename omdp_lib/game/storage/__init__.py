"""What is kept of a game, in memory and in files."""
