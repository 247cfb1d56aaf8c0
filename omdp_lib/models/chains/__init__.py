"""What solves a Markov chain: its classes, stationary distributions and absorption."""
