"""Bias and variance by feature count, and what follows from them."""
