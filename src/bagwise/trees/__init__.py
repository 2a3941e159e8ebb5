"""The compiled tree engine and its estimators."""
