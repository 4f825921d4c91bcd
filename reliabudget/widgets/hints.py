"""What others have measured, to show beside the box where a user would otherwise guess."""

from functools import cache
from typing import NamedTuple

from reliabudget.design.files.published import published
from reliabudget.words import percent


class SeenCheck(NamedTuple):
    check: str
    catches: str
    false_alarms: str
    source: str


def _span(low: float, high: float) -> str:
    return f"{percent(low)} to {percent(high)}" if high else "none"


@cache
def checks_seen(by: str | None) -> list[SeenCheck]:
    """Real checks by "code", a "model" or a "human". With None, all of them."""
    return [
        SeenCheck(
            row["check"],
            _span(row["catch_low"], row["catch_high"]),
            _span(row["false_alarm_low"], row["false_alarm_high"]),
            row["source"],
        )
        for row in published("checks").to_dict("records")
        if by in (None, row["by"])
    ]
