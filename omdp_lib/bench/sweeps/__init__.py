"""Playing a sweep: who plays on what, the batches of runs, and the folder that keeps them."""
