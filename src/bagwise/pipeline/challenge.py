"""The jobs of the second talk's study."""

from typing import TYPE_CHECKING

from bagwise.errors import BagwiseError
from bagwise.pipeline.job import Job
from bagwise.pipeline.settings import Settings

if TYPE_CHECKING:
    from bagwise.pipeline.planner import Planner


class ChallengeSettings(Settings):
    datasets: list[str]


def plan_challenge(planner: "Planner", settings: ChallengeSettings) -> list[Job]:
    raise BagwiseError("The challenge study is not implemented.")
