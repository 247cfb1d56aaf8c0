"""Learners that plan in every round on their estimates, with a regulariser in each state."""
