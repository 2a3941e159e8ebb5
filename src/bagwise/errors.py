"""The error that users are meant to read."""


class BagwiseError(ValueError):
    """A fault in the user's data, settings or files. Commands show its message without a traceback."""
