"""What bandit learners in MDPs divide by, to estimate the rewards that they did not see."""
