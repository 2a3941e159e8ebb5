"""The `bagwise` command."""
