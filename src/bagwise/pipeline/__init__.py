"""A study as jobs: its settings, its plan, what makes a result stale, and the launcher."""
