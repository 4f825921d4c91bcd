"""The table of a report's decision: what a combination of options does, what it spends, and what it loses."""

from reliabudget.advice.planning import Plan
from reliabudget.advice.variants import Combination
from reliabudget.analysis.fields import entry_label
from reliabudget.analysis.metrics import METRICS, Metric, harm, human_hours, human_seconds, money_lost
from reliabudget.design.blocks import OUTCOMES
from reliabudget.words import amount, listed, number

Amounts = dict[str, float]


class Table:
    """Money and people's time are for a month, or for a run in a design with no `runs_per_month`."""

    def __init__(self, found: Plan) -> None:
        self._flow = flow = found.design
        self._fees = {option.name: option.monthly_cost for option in flow.options}
        self.period = "a month" if flow.runs_per_month else "a run"
        seconds = Metric("human_hours", "People’s seconds a run", "number")
        self._time, self._unit = (
            (METRICS[seconds.key], "hours") if flow.runs_per_month else (seconds, "seconds")
        )
        amounts = [*map(self.amounts, found.combinations)]
        self._has = {key for key in amounts[0] if any(each[key] for each in amounts)}
        rows = [(METRICS["success"], ""), (METRICS["harm"], "wrong results and actions")]
        if "spend" in self._has:
            rows.append((Metric("spend", f"Spend {self.period}", "money"), "running and fixed"))
        if "losses" in self._has:
            rows.append((Metric("losses", f"Losses {self.period}", "money"), "at assumed prices"))
        if {"spend", "losses"} <= self._has:
            rows.append((Metric("total", f"Total cost {self.period}", "money"), "spend and losses"))
        if "human_hours" in self._has:
            rows.append((self._time, ""))
        self.rows = {metric.key: (metric, note) for metric, note in rows}
        for need in found.combinations[0].requirements:
            bound = "at least" if need.metric.sign > 0 else "at most"
            average = " on average" if need.metric.is_average else ""
            self.rows[need.name] = need.metric, f"{bound} {need.figures(flow.currency)[1]}{average}"

    def amounts(self, each: Combination) -> Amounts:
        flow, figures, runs = self._flow, each.figures, self._flow.runs_per_month or 1
        spend = runs * figures["cost"] + flow.monthly_cost + sum(self._fees[name] for name in each.options)
        losses = runs * money_lost(flow, figures)
        can_fail = any(figures[key] for key in OUTCOMES[1:])
        return {need.name: need.value for need in each.requirements} | {
            "success": min(figures["success"], 1 - 2**-53)
            if can_fail
            else 1,  # A float may round it up to 1.
            "harm": harm(figures),
            "spend": spend,
            "losses": losses,
            "total": spend + losses,
            "human_hours": (human_hours if flow.runs_per_month else human_seconds)(flow, figures),
        }

    def figures(self, each: Combination) -> list[str]:
        """A text for each row. Those held to a target or limit have a tick or a cross."""
        amounts, currency = self.amounts(each), self._flow.currency
        texts = {key: metric.shown(amounts[key], currency) for key, (metric, _) in self.rows.items()}
        for need in each.requirements:
            texts[need.name] = f"✓ {texts[need.name]}" if need.passed else f"✗ {need.figures(currency)[0]}"
        return [*texts.values()]

    def _differences(self, each: Combination, today: Combination) -> Amounts:
        """Rounding error counts as none."""
        now, before = self.amounts(each), self.amounts(today)
        return {
            key: x - before[key] if abs(x - before[key]) > 1e-12 * max(1, x) else 0 for key, x in now.items()
        }

    def changes(self, each: Combination, today: Combination) -> list[str]:
        found, currency = self._differences(each, today), self._flow.currency
        return [x.change(found[key], currency) if found[key] else "same" for key, (x, _) in self.rows.items()]

    def price(self, each: Combination, today: Combination) -> str:
        """What it adds to the spend and to people's time."""
        found = self._differences(each, today)
        parts = [self.rows["spend"][0].change(found["spend"], self._flow.currency)] if found["spend"] else []
        if found["human_hours"]:
            parts.append(f"{self._time.change(found['human_hours'])} {self._unit} of people’s time")
        return f"{listed(parts)} {self.period}" if parts else "no added cost"

    def totals(self, each: Combination, today: Combination) -> list[tuple[str, str]]:
        """The new spend, apart from the losses avoided."""
        found = self._differences(each, today)
        spend, losses, time = found["spend"], found["losses"], found["human_hours"]
        totals = {
            "spend": ("New spend" if spend >= 0 else "Spend saved", amount(abs(spend), self._flow.currency)),
            "losses": (
                "Losses avoided" if losses <= 0 else "Losses added",
                amount(abs(losses), self._flow.currency),
            ),
            "human_hours": (
                f"People’s time {'added' if time >= 0 else 'saved'}",
                f"{number(abs(time))} {self._unit}",
            ),
        }
        return [(label, f"{text} {self.period}") for key, (label, text) in totals.items() if key in self._has]

    @property
    def prices(self) -> str:
        """Those that the losses rest on."""
        costs, currency = self._flow.outcome_costs, self._flow.currency
        prices = [f"“{entry_label(key)}” {amount(x, currency)}" for key, x in costs.items() if x]
        return f"The losses rest on these assumed prices for one run: {listed(prices)}." if prices else ""
