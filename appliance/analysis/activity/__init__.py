"""Training models of group activity, and the group paper's experiments."""
