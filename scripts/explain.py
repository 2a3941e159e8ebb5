"""Measure bias and variance in one fold, for a user's table."""

from job import run

from bagwise.advice.steps import measure_bias_variance

run(measure_bias_variance)
