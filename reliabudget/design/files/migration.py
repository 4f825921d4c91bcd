"""Files of format 1.

Their blocks' `basis` and `origin` need no step here, since any block hands those to its numbers. The earliest
had no `basis`, and wrote a mark into `source` instead.
"""

import re
from typing import Any

from reliabudget.design.estimate import ASSUMED, CALIBRATED, REQUIREMENT

_MARKS = {
    REQUIREMENT: "requirement, not a measurement",
    ASSUMED: "assumed, not measured",
    CALIBRATED: "calibrated to |.*; calibrated to .*, whose success could be ",  # It followed any earlier source.
}


def from_format_1(fields: dict[str, Any]) -> dict[str, Any]:
    """A block that states no basis takes the one that its source is marked with. The text stays."""
    source = fields.get("source")
    if fields.get("basis") is None and isinstance(source, str):
        for basis, mark in _MARKS.items():
            if re.match(mark, source[:10_000], re.DOTALL):
                return fields | {"basis": basis}
    return fields
