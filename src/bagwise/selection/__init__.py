"""Feature orderings, their cut-offs and their stability."""
