"""Training in the background: a queue on disk, and the processes that work through it."""
