"""Ways to play many rounds at once, with the results of the learners' own rules."""
