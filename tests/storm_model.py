"""A workflow of steps, gates and approvals as a PRISM program, for the Storm model checker.

The program is the run itself: a counter `at` says where it is, and each level of gates has variables for the
attempt under way. Storm is left to find the probabilities. Repeats are written out, so keep them small.
"""

from pathlib import Path

import stormpy

from reliabudget.design.blocks import OUTCOMES, Approval, Gate, Model, Step

_END = {outcome: place for place, outcome in enumerate(OUTCOMES)}
_FLAGS = ("wrong", "raised", "lasting", "acted", "fixed", "catches", "alarms")
_OVER = f"at<{len(OUTCOMES)}"
_QUESTIONS = {outcome: f"P=? [F at={place}]" for outcome, place in _END.items()} | {
    "policy_violation": "P=? [F skipped]",
    "compliant_success": f"P=? [F at={_END['success']} & !skipped]",
    "cost": f'R{{"cost"}}=? [F {_OVER}]',
    "seconds": f'R{{"seconds"}}=? [F {_OVER}]',
}


def storm_figures(flow, folder):
    """Each outcome, policy violations, cost and seconds, by the names that a result gives them."""
    path = Path(folder) / "workflow.prism"
    path.write_text(prism_program(flow))
    program = stormpy.parse_prism_program(str(path))
    questions = stormpy.parse_properties(";".join(_QUESTIONS.values()), program)
    model = stormpy.build_model(program, questions)
    # Votes make cycles, on which the default solver stops at 1e-6.
    direct = stormpy.Environment()
    direct.solver().set_linear_equation_solver_type(stormpy.environments.EquationSolverType.ELIMINATION)
    return {
        name: float(stormpy.model_checking(model, question, environment=direct)[model.initial_states[0]])
        for name, question in zip(_QUESTIONS, questions, strict=True)
    }


def prism_program(flow):
    if flow.correlation:
        raise ValueError("A PRISM program has no task difficulty.")
    writer = _Writer(flow.repeats)
    end = writer.place()
    writer.jump(end, _END["silent_failure"], when="wrong0")
    writer.jump(end, _END["success"], when="!wrong0")
    start = writer.blocks(flow.steps, 0, end, _END["escalated"])

    lines = ["dtmc", "module run", f"at : [0..{writer.places}] init {start};", "skipped : bool init false;"]
    for level in range(flow.levels_inside + 1):
        lines += [f"{flag}{level} : bool init false;" for flag in _FLAGS]
        lines += [f"retried{level} : [0..101] init 0;", f"stuck{level} : [0..2] init 0;"]
    lines += [*writer.commands, f"[] {_OVER} -> true;", "endmodule"]
    for name in ("cost", "seconds"):
        prices = [f"at={place} : {times * getattr(block, name)!r};" for place, block, times in writer.paid]
        lines += [f'rewards "{name}"', "true : 0;", *prices, "endrewards"]
    return "\n".join(lines)


class _Writer:
    """Writes blocks last to first. Each method is told where a run goes next, and returns where it starts."""

    def __init__(self, defaults):
        self.defaults = defaults
        self.places, self.commands, self.paid = len(OUTCOMES), [], []

    def place(self, paying=None, times=1):
        self.places += 1
        if paying:
            self.paid.append((self.places, paying, times))
        return self.places

    def jump(self, place, to, when="true", **changes):
        updates = " & ".join(f"({name}'={value})" for name, value in {"at": to, **changes}.items())
        self.commands.append(f"[] at={place} & ({when}) -> {updates};")
        return place

    def toss(self, place, chance, heads, tails, when="true"):
        chance = f"{chance:.17f}"
        self.commands.append(
            f"[] at={place} & ({when}) -> {chance}:(at'={heads}) + 1-{chance}:(at'={tails});"
        )
        return place

    def repeats(self, block, key):
        return self.defaults[key] if getattr(block, key) is None else getattr(block, key)

    def marking(self, flag, to):
        return self.jump(self.place(), to, **{flag: "true"})

    def blocks(self, blocks, level, onward, raising):
        for block in reversed(blocks):
            for _ in range(block.repeat):
                if isinstance(block, Step):
                    onward = self.step(block, level, onward, raising)
                elif isinstance(block, Gate):
                    onward = self.gate(block, level, onward, raising)
                elif isinstance(block, Approval):
                    onward = self.approval(block, level, onward)
                else:
                    raise ValueError(f"No translation for a {block.kind}.")
        return onward

    def step(self, step, level, onward, raising):
        if step.irreversible:
            silent = _END["wrong_action"]
            onward, raising = (self.acting(step, level, to) for to in (onward, raising))
        else:
            silent = self.marking(f"wrong{level}", onward)
        failed = self.toss(self.place(), step.loud, raising, silent)

        margin = step.ahead_by if isinstance(step, Model) else 1
        lasts = (1 - step.p) * self.repeats(step, "systematic")
        each_right = min(1, step.p / (1 - lasts)) if lasts < 1 else 0
        by_lead = [failed, *(self.place(paying=step) for _ in range(2 * margin - 1)), onward]
        for behind, here, ahead in zip(by_lead, by_lead[1:], by_lead[2:], strict=False):
            self.toss(here, each_right, ahead, behind)
        lasting = self.jump(self.place(paying=step, times=margin), failed, **{f"lasting{level}": "true"})
        return self.toss(self.place(), lasts, lasting, by_lead[margin])

    def acting(self, step, level, to):
        place = self.jump(self.place(), _END["wrong_action"], when=_is_wrong(level))
        acted = self.marking(f"acted{level}", to)
        return self.toss(place, step.idempotent, to, acted, when=f"!{_is_wrong(level)}")

    def approval(self, approval, level, onward):
        asked = self.place(paying=approval)
        self.toss(asked, approval.catch, _END["escalated"], onward, when=_is_wrong(level))
        self.toss(asked, approval.false_alarm, _END["escalated"], onward, when=f"!{_is_wrong(level)}")
        return self.toss(self.place(), approval.skipped, self.marking("skipped", onward), asked)

    def gate(self, gate, level, onward, raising):
        names = ("wrong", "raised", "lasting", "acted", "retried", "stuck")
        wrong, raised, lasting, acted, retried, stuck = (f"{name}{level + 1}" for name in names)
        afresh = dict.fromkeys([wrong, raised, lasting, acted], "false")
        fixed, catches, alarms = mind = [f"{name}{level + 1}" for name in ("fixed", "catches", "alarms")]

        def leaving(to, failed):
            handed_on = {
                f"wrong{level}": f"(wrong{level} | {wrong})",
                f"acted{level}": f"(acted{level} | {acted})",
                f"lasting{level}": f"(lasting{level} | ({failed} & ({lasting} | {stuck}>0)))",
            }
            return self.jump(
                self.place(),
                to,
                **handed_on,
                **afresh,
                **dict.fromkeys(mind, "false"),
                **{retried: 0, stuck: 0},
            )

        passes, raises = leaving(onward, failed=wrong), leaving(raising, failed="true")
        finished, check, flagged, discard = self.place(), self.place(paying=gate), self.place(), self.place()
        attempt_raised = self.marking(raised, flagged)
        body = self.blocks(gate.steps, level + 1, finished, attempt_raised)
        fallback = self.blocks(gate.fallback, level + 1, passes, raises)

        # `stuck` is 1 after a lasting failure that ended wrong, and 2 after one that raised.
        self.jump(finished, check, when=f"{wrong} | {stuck}=0")
        self.jump(finished, check, when=f"!{wrong} & {stuck}=1", **{wrong: "true"})
        self.jump(finished, attempt_raised, when=f"!{wrong} & {stuck}=2")

        earlier = _is_wrong(level) if gate.sees_earlier else "false"
        for when, chance, always, to in (
            (earlier, gate.catch, catches, raises),
            (f"!{earlier} & {wrong}", gate.catch, catches, flagged),
            (f"!{earlier} & !{wrong}", gate.false_alarm, alarms, flagged),
        ):
            self.toss(check, chance, to, passes, when=f"!{fixed} & {when}")
            self.jump(check, to, when=f"{fixed} & {always} & {when}")
            self.jump(check, passes, when=f"{fixed} & !{always} & {when}")

        spent = "false" if gate.fallback else f"({retried}={gate.retries})"
        self.jump(flagged, raises, when=spent)
        self.jump(flagged, _END["duplicate_action"], when=f"!{spent} & {acted}")
        self.jump(flagged, discard, when=f"!{spent} & !{acted}")

        sticking = {
            stuck: f"(({stuck}=0 & {lasting}) ? ({raised} ? 2 : 1) : {stuck})",
            retried: f"{retried}+1",
        }
        self.jump(discard, body, when=f"{retried}<{gate.retries}", **afresh, **sticking)
        self.jump(discard, fallback, when=f"{retried}={gate.retries}", **afresh, **sticking)

        decided = self.toss(self.place(), gate.false_alarm, self.marking(alarms, body), body)
        decided = self.toss(self.place(), gate.catch, self.marking(catches, decided), decided)
        return self.toss(self.place(), self.repeats(gate, "same_verdict"), self.marking(fixed, decided), body)


def _is_wrong(level):
    return f"({' | '.join(f'wrong{outer}' for outer in range(level + 1))})"
