"""The panels that answer a manager's questions: segments, fans and audiences, users, and groups compared."""
