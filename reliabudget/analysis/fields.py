"""A record's fields in words."""

from reliabudget.analysis.metrics import METRICS
from reliabudget.design.blocks import KINDS, Block, ListOf
from reliabudget.design.record import Record, specs
from reliabudget.design.values import ValueType, written
from reliabudget.words import exact_amount


def entry_label(key: str) -> str:
    """The label of an entry in a design's limits, outcome costs or defaults."""
    if key in METRICS:
        return METRICS[key].label
    return next(specs(kind)[key].label for kind in KINDS.values() if key in specs(kind))


def _part(part: Record) -> str:
    return " ".join([part.name, *settings(part).values()])


def settings(record: Record, defaults: bool = True, currency: str = "") -> dict[str, str]:
    """A record's numbers and choices by label. Without `defaults`, only those that are stated or always matter."""

    def shown_as(key: str, value: object, holds: ValueType | None = None) -> str:
        is_money = key.endswith(("cost", "costs"))
        return (
            exact_amount(value, currency)
            if is_money and isinstance(value, int | float)
            else written(value, holds)
        )

    found: dict[str, str] = {}
    shown = {*record.stated(), "p", "target", "retries", "correlation"}
    for key, each in sorted(specs(type(record)).items(), key=lambda item: item[0] not in ("p", "catch")):
        value = getattr(record, key)
        if isinstance(value, dict):
            found |= {
                f"{each.label}, {entry_label(name).lower()}": shown_as(
                    name if key == "limits" else key, entry
                )
                for name, entry in value.items()
            }
        elif (
            not isinstance(each.holds, ListOf)
            and key not in ("name", "basis", "source", "origin", "note", "description")
            and (defaults or key in shown)
        ):
            if value is None and isinstance(record, Block) and key == record.repeats_by:
                value = "the default"
            found[each.label] = f"{value:.4g}" if key == "correlation" else shown_as(key, value, each.holds)
    if isinstance(record, Block) and record.parts:
        found[f"{record.parts[0].kind.capitalize()}s"] = ", ".join(map(_part, record.parts))
    return found
