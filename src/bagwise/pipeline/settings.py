"""The base of every part of the config."""

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """A misspelt key must stop the run, or the study would silently use the default."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)
