"""What solves an MDP: a planner for each criterion."""
