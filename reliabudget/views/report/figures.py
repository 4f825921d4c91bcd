"""The table of a report's decision: what a combination of options does, what it spends, and what it loses."""

from reliabudget.advice.planning import Plan
from reliabudget.advice.variants import Combination
from reliabudget.analysis.fields import entry_label
from reliabudget.analysis.metrics import METRICS, SUCCESS, Metric, human_seconds, money_lost, total_cost
from reliabudget.design.blocks import OUTCOMES
from reliabudget.words import amount, listed

# For a row's change: what to call a fall, and a rise.
_TOTALS = {
    "spend": ("Spend saved", "New spend"),
    "losses": ("Losses avoided", "Losses added"),
    "human_hours": ("People’s time saved", "People’s time added"),
}


def outcomes(each: Combination) -> dict[str, float]:
    """Its figures. A float may round success up to 1 though runs can fail, and that is undone."""
    can_fail = any(each.figures[key] for key in OUTCOMES[1:])
    return each.figures | {"success": min(each.success, 1 - 2**-53) if can_fail else 1}


class DecisionTable:
    """Money and people's time are for a month, or for a run in a design with no `runs_per_month`."""

    def __init__(self, found: Plan) -> None:
        self._flow, self._currency = found.design, found.design.currency
        self.runs, self.period, self._unit = found.design.runs_per_month or 1, "a month", "hours"
        self._bad_outcomes = [key for key in OUTCOMES[1:] if any(x.figures[key] for x in found.combinations)]
        time = METRICS["human_hours"]
        if not found.design.runs_per_month:
            self.period, self._unit = "a run", "seconds"
            time = Metric(time.key, "Human seconds a run", "number", human_seconds)
        runs, period = self.runs, self.period
        spend = Metric(
            "spend", f"Spend {period}", "money", lambda flow, x: runs * x["cost"] + flow.monthly_cost
        )
        losses = Metric("losses", f"Losses {period}", "money", lambda flow, x: runs * money_lost(flow, x))
        total = Metric("total", f"Total cost {period}", "money", lambda flow, x: runs * total_cost(flow, x))

        self.rows = {"success": (SUCCESS, ""), "harm": (METRICS["harm"], "wrong results and actions")}
        for need in found.combinations[0].requirements:
            bound = f"at {'least' if need.metric.sign > 0 else 'most'} {need.figures(self._currency)[1]}"
            self.rows[need.name] = need.metric, f"{bound} on average" if need.metric.is_average else bound
        for metric, note in ((spend, "running and fixed"), (losses, "at assumed prices"), (time, "")):
            if any(metric.of(each.built, each.figures) for each in found.combinations):
                self.rows.setdefault(metric.key, (metric, note))
            if metric is losses and {"spend", "losses"} <= self.rows.keys():
                self.rows["total"] = total, "spend and losses"

    def _amounts(self, each: Combination) -> dict[str, float]:
        figures = outcomes(each)
        return {key: metric.of(each.built, figures) for key, (metric, _) in self.rows.items()}

    def figures(self, each: Combination) -> list[str]:
        """A text for each row. Those held to a target or limit have a tick or a cross."""
        texts = {key: self.rows[key][0].shown(x, self._currency) for key, x in self._amounts(each).items()}
        for need in each.requirements:
            texts[need.name] = (
                f"✓ {texts[need.name]}" if need.passed else f"✗ {need.figures(self._currency)[0]}"
            )
        return [*texts.values()]

    def differences(self, each: Combination, today: Combination) -> dict[str, float]:
        """For each row. Rounding error counts as none."""
        now, then = self._amounts(each), self._amounts(today)
        return {key: x - then[key] if abs(x - then[key]) > 1e-12 * max(1, x) else 0 for key, x in now.items()}

    def changes(self, differences: dict[str, float]) -> list[str]:
        return [
            self.rows[key][0].change(x, self._currency) if x else "same" for key, x in differences.items()
        ]

    def price(self, differences: dict[str, float]) -> str:
        """What they add to the spend and to people's time."""
        parts = []
        if spend := differences.get("spend"):
            parts.append(self.rows["spend"][0].change(spend, self._currency))
        if time := round(differences.get("human_hours", 0), 1):
            parts.append(f"{self.rows['human_hours'][0].change(time)} human {self._unit}")
        return f"{listed(parts)} {self.period}" if parts else "no added cost"

    def totals(self, differences: dict[str, float]) -> list[tuple[str, str]]:
        """The new spend, apart from the losses avoided."""
        found = []
        for key, (lower, higher) in _TOTALS.items():
            if (change := differences.get(key)) is not None:
                size = self.rows[key][0].shown(abs(change), self._currency)
                period = f"{self._unit} {self.period}" if key == "human_hours" else self.period
                is_higher = change > 0 if key == "losses" else change >= 0
                found.append((higher if is_higher else lower, f"{size} {period}"))
        return found

    @property
    def prices(self) -> str:
        """Those that the losses rest on."""
        costs = self._flow.outcome_costs
        prices = [f"“{entry_label(key)}” {amount(x, self._currency)}" for key, x in costs.items() if x]
        if not prices:
            return ""
        free = listed([f"“{entry_label(key)}”" for key in self._bad_outcomes if not costs.get(key)])
        rests = f"The losses rest on these assumed prices for one run: {listed(prices)}."
        return f"{rests} No price is given for {free}, so the losses leave that out." if free else rests
