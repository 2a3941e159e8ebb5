"""What jobs call. A module holds steps that should rerun together, and imports no more than they need."""
