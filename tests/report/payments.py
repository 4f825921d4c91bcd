"""A design with options, and what its report should show, worked out without the report's code."""

import reliabudget as rb
from reliabudget.design import edits
from reliabudget.words import amount, number, percent

CHECK = {"kind": "gate", "name": "Totals agree", "catch": 0.85, "same_verdict": 0.5}
PAYMENTS = rb.Workflow(
    "Payments",
    description="Reads an invoice, matches it to its order and pays it.",
    target=0.9,
    limits={"wrong_action": 0.012},
    outcome_costs={"escalated": 6, "wrong_action": 60},
    runs_per_month=4000,
    currency="EUR",
    escalation_seconds=300,
    steps=[
        rb.Model("Read", p="90% to 97%", cost=0.04, systematic=0.6, category="prompt"),
        rb.Model("Match", p=0.95, cost=0.05, systematic=0.6, category="prompt"),
        rb.Approval(
            "Clerk", catch="40/50", false_alarm=0.002, sample=0.2, cost=1.5, seconds=60, source="audit"
        ),
        rb.Code("Pay", irreversible=True),
    ],
    options=[
        rb.Option(
            "Larger model",
            group="Model",
            changes=[{"category": "prompt", "scale": {"failures": 0.5, "cost": 3}}],
        ),
        rb.Option(
            "Smaller model",
            group="Model",
            changes=[{"category": "prompt", "scale": {"failures": 2, "cost": 0.2}}],
        ),
        rb.Option("Check totals", monthly_cost=500, changes=[{"blocks": ["Read", "Match"], "wrap": CHECK}]),
        rb.Option("Review all", changes=[{"blocks": "Clerk", "set": {"sample": 1}}]),
    ],
)


def by_hand(options, ends=None):
    """With these options, and the named blocks' main chance at its low (0), stated (1) or high (2) value."""

    def moved(_, block):
        end, key = (ends or {}).get(block.name, 1), "p" if block.kind == "model" else "catch"
        if end == 1:
            return block
        value = getattr(block, key)
        odds = value / (1 - value) * 2 ** (end - 1)
        return block.replace(**{key: value.range[end // 2] if value.range else odds / (1 + odds)})

    return edits.rewrite(rb.with_options(PAYMENTS, *options), moved)


def shown(design, options):
    """Success, harm, wrong payments, and a month's spend, losses, total cost and hours."""
    result, fees = rb.evaluate(design), sum(x.monthly_cost for x in PAYMENTS.options if x.name in options)
    return [
        percent(result.success),
        percent(result.silent_failure + result.wrong_action + result.duplicate_action),
        percent(result.wrong_action),
        amount(result.money.running_cost + fees, "EUR"),
        amount(result.money.losses, "EUR"),
        amount(result.money.running_cost + result.money.losses + fees, "EUR"),
        number(result.human_hours),
    ]
