"""Numbers as people read them. A chance is never rounded up to certain or down to impossible."""

import math
import re
from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_HALF_EVEN, Decimal


def _tidy(number: float, decimals: int) -> str:
    text = f"{number:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def out_of(runs: int, chance: float, up: bool = False) -> int:
    """A chance as whole runs. Percentages round through here too, so 912 in 1,000 is never 91.3%."""
    exact = Decimal(f"{chance:.17g}" if chance > 1 - 1e-6 else f"{chance:.14g}") * runs
    return int(exact.to_integral_value(ROUND_CEILING if up else ROUND_HALF_EVEN))


def percent(chance: float, decimals: int = 1, up: bool = False) -> str:
    """96.3%, with more decimals near the ends: 99.95%, 0.012%. A requirement rounds `up`."""
    if chance <= 0 or chance >= 1:
        return "0%" if chance <= 0 else "100%"
    edge = min(chance, 1 - chance)
    if edge < 1e-11:
        return "<0.000000001%" if chance < 0.5 else ">99.999999999%"
    decimals = max(decimals, -1 - math.floor(math.log10(edge)))
    return f"{_tidy(out_of(10 ** (2 + decimals), chance, up) / 10**decimals, decimals)}%"


def percents_apart(first: float, second: float) -> tuple[str, str]:
    """Two chances, with enough decimals to show that they differ."""
    for decimals in range(1, 12):
        pair = percent(first, decimals), percent(second, decimals)
        if pair[0] != pair[1]:
            return pair
    return percent(first), percent(second)


def number(value: float) -> str:
    """About three significant digits, and whole numbers in full."""
    if value == 0 or not math.isfinite(value):
        return "0" if value == 0 else "∞"
    if not 1e-6 <= abs(value) < 1e15:
        return f"{value:.1e}"
    return _tidy(value, max(0, 2 - math.floor(math.log10(abs(value)))))


def numbers_apart(first: float, second: float) -> tuple[str, str]:
    """Two numbers, with enough decimals to show that they differ."""
    decimals = next((n for n in range(1, 12) if _tidy(first, n) != _tidy(second, n)), 12)
    return _tidy(first, decimals), _tidy(second, decimals)


def per_thousand(chance: float) -> str:
    if chance < 1e-13:
        return "0"
    return number(out_of(1000, chance) if chance >= 0.01 else float(f"{1000 * chance:.2g}"))


def signed(value: float) -> str:
    """A change in money or time."""
    if abs(value) < 0.001:
        return "under 0.001" if value else "0"
    return f"{'−' if value < 0 else '+'}{number(abs(value))}"


def with_currency(digits: str, currency: str) -> str:
    currency = currency.strip()
    return f"{digits} {currency}" if currency[-1:].isalpha() else currency + digits


def amount(value: float, currency: str = "") -> str:
    """Money: $0.42, $1.50, $52.37, or 1,200 EUR."""
    digits = number(abs(value))
    if currency.strip() and (10 <= abs(value) < 100 or re.fullmatch(r"\d\.\d", digits)):
        digits = f"{abs(value):.2f}".removesuffix(".00")
    return ("−" if value < 0 else "") + with_currency(digits, currency)


def exact_amount(value: float, currency: str = "") -> str:
    """A price with every digit that it was given: $0.50, $0.7525, or 1,050 EUR."""
    digits = f"{value:,.12g}"
    return with_currency(f"{digits}0" if currency and re.search(r"\.\d$", digits) else digits, currency)


def signed_amount(value: float, currency: str = "") -> str:
    """A change in money."""
    if abs(value) < 0.001:
        return f"under {amount(0.001, currency)}" if value else amount(0, currency)
    return ("+" if value > 0 else "") + amount(value, currency)


def points(change: float) -> str:
    """A change in a chance, in percentage points."""
    size = 100 * abs(change)
    if size < 1e-10:
        return "0 points"
    digits = f"{size:.1f}" if size >= 0.95 else number(float(f"{size:.2g}"))
    return f"{'−' if change < 0 else '+'}{digits} points"


def budget_share(share: float) -> str:
    """A share of the failure budget, always as a percentage: 74%, or 2,000%."""
    if share == math.inf:
        return "∞"
    if 0.995 <= share <= 1.005 and abs(share - 1) > 1e-9:
        return "just under 100%" if share < 1 else "just over 100%"
    if 0 < share < 0.005:
        return "<1%"
    return f"{number(round(float(f'{100 * share:.3g}')))}%"


def of_the_budget(share: float, budget: str = "failure budget") -> str:
    return f"{budget_share(share)} of the {budget}"


def plural(count: float, noun: str, nouns: str = "") -> str:
    return f"{number(count)} {noun if number(count) == '1' else nouns or noun + 's'}"


def listed(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def short(name: str, longest: int = 60) -> str:
    return name if len(name) <= longest else f"{name[: longest - 1].rstrip()}…"


def named(name: str, longest: int = 60) -> str:
    """In quotes. Any within it, as a suggestion kept as an option has, become single."""
    return f"“{short(name, longest).replace('“', '‘').replace('”', '’')}”"


def few(parts: Sequence[str], most: int = 3) -> str:
    """The first parts, and how many more there are."""
    rest = [f"{len(parts) - most:,} more"] if len(parts) > most else []
    return listed([*parts[:most], *rest])


def few_names(names: Sequence[str], most: int = 3) -> str:
    return few([*map(named, names)], most)
