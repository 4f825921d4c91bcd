"""Seeded random workflows, over every kind of block and every field."""

import random

from reliabudget.design.blocks import KINDS, Lane, Path, Workflow

GATED = ("model", "code", "human", "gate", "approval")
_WEIGHTS = {
    "model": 5,
    "code": 2,
    "human": 1,
    "approval": 1.5,
    "loop": 1,
    "gate": 5,
    "branch": 1.5,
    "parallel": 2,
    "revise": 2,
    "for_each": 1.5,
    "handoff": 0.3,
}
_CONTAINERS = ("gate", "branch", "parallel", "revise", "for_each")
RELEASED = (*GATED, "loop", "branch", "parallel")


def random_workflow(seed, *, kinds=tuple(KINDS), correlation=None, depth=3):
    """A small workflow whose blocks all have different names. Unless told, one in three is correlated."""
    dice = _Dice(seed, kinds)
    steps = dice.blocks(depth, least=2, most=4)
    drawn = dice.choice([0, 0, dice.between(0.05, 0.9)])
    return Workflow(
        f"Random {seed}",
        steps=steps,
        correlation=drawn if correlation is None else correlation,
        **dice.some(
            0.4,
            target=dice.between(0.5, 0.99),
            limits={"wrong_action": dice.between(0, 0.1), "cost": dice.between(1, 50)},
            outcome_costs={"escalated": dice.between(1, 20), "wrong_action": dice.between(20, 500)},
            runs_per_month=dice.randint(1, 10**6),
        ),
        defaults=dice.some(0.3, systematic=dice.share(), same_verdict=dice.share()),
    )


class _Dice(random.Random):
    def __init__(self, seed, kinds):
        super().__init__(seed)
        self.kinds, self.made = kinds, 0
        self.plain = "revise" not in kinds  # With only the fields that Storm's translation knows

    def between(self, low, high):
        return round(self.uniform(low, high), 3)

    def share(self):
        """Often exactly 0 or 1, where formulas tend to break."""
        return self.choice([0, 1, *[self.between(0, 1)] * 4])

    def some(self, chance, **fields):
        return {key: value for key, value in fields.items() if self.random() < chance}

    def named(self, kind):
        self.made += 1
        return f"{kind} {self.made}"

    def blocks(self, depth, least=1, most=3):
        kinds = [kind for kind in self.kinds if depth or kind not in _CONTAINERS]
        chosen = self.choices(kinds, [_WEIGHTS[kind] for kind in kinds], k=self.randint(least, most))
        return [self.block(kind, depth - 1) for kind in chosen]

    def block(self, kind, depth):
        fields = getattr(self, kind)(depth) if kind in _CONTAINERS else getattr(self, kind)()
        labels = self.some(0.15, repeat=self.randint(2, 3), category="tool", source="an eval", note="A note.")
        labels |= {"basis": "calibrated", "origin": "a fit"} if "source" in labels else {}
        return KINDS[kind](self.named(kind), **fields, **labels)

    def prices(self):
        return self.some(0.7, cost=self.between(0, 2), seconds=self.between(0, 9))

    def work(self):
        counts = f"{self.randint(35, 50)}/50"
        written = "92.5%" if self.plain else "85% to 97%"
        p = self.choices([self.between(0.6, 0.99), counts, written, 1, 0], [30, 6, 2, 3, 0.5])[0]
        allocation = self.some(0.1, effort=self.between(0.5, 3), p_max=1)
        return {"p": p, **self.some(0.5, systematic=self.share()), **allocation, **self.prices()}

    def human(self):
        acts = {"irreversible": True, **self.some(0.7, idempotent=self.share())}
        return self.work() | self.some(0.6, loud=self.share()) | (acts if self.random() < 0.18 else {})

    code = human

    def model(self):
        return self.human() | self.some(0.2, ahead_by=self.randint(2, 4))

    def loop(self):
        regrounding = {
            "reground_every": self.randint(1, 5),
            "recover": self.share(),
            "reground_cost": self.between(0, 3),
        }
        return (
            self.work()
            | {"turns": self.randint(1, 10), "derail_after": self.randint(1, 4)}
            | self.some(0.7, drift=self.between(0, 0.9))
            | (regrounding if self.random() < 0.6 else {})
        )

    def check(self):
        return {"catch": self.share(), **self.some(0.5, false_alarm=self.between(0, 0.2)), **self.prices()}

    def approval(self):
        sample = {} if self.plain else self.some(0.4, sample=self.share())
        return self.check() | self.some(0.7, skipped=self.share()) | sample

    def handoff(self):
        return {}

    def revise(self, depth):
        return (
            self.check()
            | {"steps": self.blocks(depth, most=2), "fixes": self.share(), "later_fixes": self.share()}
            | self.some(
                0.6, rounds=self.randint(1, 4), breaks=self.between(0, 0.4), keep_last=False, by="human"
            )
            | self.some(0.6, revision_cost=self.between(0, 2), revision_seconds=self.between(0, 9))
        )

    def for_each(self, depth):
        items = self.randint(1, 5)
        need = self.choice([None, self.randint(1, items), "60%"])
        return {"items": items, "need": need, "steps": self.blocks(depth, 0, 2)}

    def gate(self, depth):
        fields = self.plain_gate(depth)
        if self.plain:
            return fields
        can_overlap = not any(block.can_end_run for block in fields["steps"])
        return fields | self.some(
            0.45, same_verdict=self.share(), keep_last="fallback" not in fields, at_once=can_overlap
        )

    def plain_gate(self, depth):
        return (
            self.check()
            | {"steps": self.blocks(depth, least=self.random() > 0.05), "retries": self.randint(0, 3)}
            | self.some(0.3, sees_earlier=True, by=self.choice(["model", "human"]))
            | ({"fallback": self.blocks(depth, most=2)} if self.random() < 0.35 else {})
        )

    def branch(self, depth):
        cuts = sorted(self.randint(0, 20) for _ in range(self.randint(0, 2)))
        shares = [(high - low) / 20 for low, high in zip([0, *cuts], [*cuts, 20], strict=True)]
        paths = [Path(self.named("path"), share=s, steps=self.blocks(depth, 0, 2)) for s in shares]
        return {"paths": paths, "redrawn": self.made % 3 == 0}

    def parallel(self, depth):
        lanes = [Lane(self.named("lane"), steps=self.blocks(depth, 0, 2)) for _ in range(self.randint(1, 4))]
        need = self.randint(1, len(lanes))
        pick = self.share() if 2 * need <= len(lanes) or self.random() < 0.4 else None
        return {"lanes": lanes, "need": None if need == len(lanes) else need, "pick": pick}
