"""Files from release 0.1, which had no `basis` and wrote a mark into `source` instead."""

import re

from reliabudget.design.blocks import ASSUMED, CALIBRATED, REQUIREMENT, Block
from reliabudget.design.record import Record
from reliabudget.design.values import Unstated

_MARKS = {
    REQUIREMENT: "requirement, not a measurement",
    ASSUMED: "assumed, not measured",
    CALIBRATED: "calibrated to |.*; calibrated to .*, whose success could be ",  # It followed any earlier source.
}


def marked_basis(block: Block) -> str | None:
    marked = (basis for basis, mark in _MARKS.items() if re.match(mark, block.source, re.DOTALL))
    return next(marked, None) if block.source else None


def migrated(record: Record) -> Record:
    """A block that states no basis takes the one that its source is marked with. The text stays."""
    if isinstance(record, Block) and isinstance(record.basis, Unstated) and (basis := marked_basis(record)):
        return record.replace(basis=basis)
    return record
