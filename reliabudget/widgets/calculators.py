"""Small live calculators, each for one idea. Their starting numbers are illustrative."""

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from reliabudget.analysis.assessment import assess
from reliabudget.analysis.chains import gated_chain, vote_margin
from reliabudget.analysis.compounding import TypicalStep, chain_success, horizon, most_steps, required_p
from reliabudget.analysis.outcomes import what_if
from reliabudget.analysis.result import evaluate
from reliabudget.design.blocks import CHANCE, MOST_CORRELATION, TYPICAL, Block, Gate, Loop, Model, Workflow
from reliabudget.design.errors import InputError
from reliabudget.design.record import REQUIRED, Record, declared, spec, specs
from reliabudget.design.values import Choice, Count, FrozenMap, Probability, Text, ValueType, argument
from reliabudget.views.charts import reliability
from reliabudget.views.charts.plot import Plot
from reliabudget.views.report.pages import render
from reliabudget.widgets.forms import Form
from reliabudget.widgets.live import LiveWidget
from reliabudget.words import number, percent, plural

_STEPS, _TURNS = Count(1, 10**9), Count(1, 10_000)
_TARGET = (Probability(exclusive=True), "Success wanted", "The share of whole jobs that must end right.")
_LASTING = CHANCE, "Failures that last", "Those that come back on every try. Textbooks say 0. 67% is typical."
_SAME = (
    CHANCE,
    "Same verdict",
    "Tasks on which a check never changes its mind. Textbooks say 0. 50% is typical.",
)


def _as_in(block: type[Record], key: str, holds: ValueType = CHANCE, default: float | None = REQUIRED) -> Any:
    """A field with the label and help that it has in the Designer."""
    return spec(holds, specs(block)[key].label, specs(block)[key].help, default=default)


class TopicAnswer(NamedTuple):
    headline: str
    detail: str
    plot: Plot
    fields: str
    folded: str = ""


def _alone(block: Block, correlation: float = 0) -> Workflow:
    return Workflow(steps=(block,), correlation=correlation, defaults=dict.fromkeys(TYPICAL, 0))


def _success(flow: Workflow) -> str:
    return percent(assess(flow).shown["success"])


@declared
class Topic(Record):
    """A calculator's numbers. They begin at `start`, and a field's default is what an empty box means."""

    title: ClassVar[str]
    how_to_read: ClassVar[str]
    start: ClassVar[Mapping[str, float]]
    name: str = spec(Text(), "Name", "", default="")

    def answer(self) -> TopicAnswer:
        raise NotImplementedError


@declared
class Chain(Topic):
    """A topic about alike steps in a row."""

    p: float = spec(
        CHANCE, "Chance a step is right", "On one try, given that the steps before it were right."
    )
    n: int = spec(_STEPS, "Steps", "How many in a row must all be right.")


@declared
class Compounding(Chain):
    kind = "compounding"
    title = "Reliability multiplies"
    how_to_read = (
        "Every step must be right, so the chances multiply. It assumes that steps fail independently, and that "
        "nothing mends a failure. A curve crosses 50% at its coin-flip horizon."
    )
    start = FrozenMap(p=0.95, n=20, target=0.9)
    solve_for: str = spec(Choice(("success", "p", "n")), "Solve for", "", default="success")
    target: float = spec(*_TARGET)

    def answer(self) -> TopicAnswer:
        p, n, target = self.p, float(self.n), percent(self.target, 4)
        if self.solve_for == "p":
            fields, p = "n target", required_p(n, self.target)
            headline = f"To reach {target} over {plural(n, 'step')}, each needs {percent(p, 3, up=True)}."
        elif self.solve_for == "n":
            fields, n = "p target", most_steps(p, self.target) if p < 1 else 1
            steps = plural(n, "step") if p < 1 else "any number of steps"
            headline = f"At {percent(p, 4)} a step, {steps} can still reach {target}."
        else:
            fields, success = "p n", percent(chain_success(p, n))
            headline = f"Success over {plural(n, 'step')} at {percent(p, 4)} is {success}."
        if p < 1:
            detail = f"It is a coin flip after {plural(horizon(p), 'step')}."
        else:
            detail = "A perfect step never becomes a coin flip."
        plot = reliability.compounding_plot(TypicalStep(n or 0.5, p), "Yours", 190)
        return TopicAnswer(headline, detail, plot, fields)


@declared
class Gates(Chain):
    kind = "gates"
    title = "What gates buy"
    how_to_read = (
        "Success falls with each step, and comes back up at a gate by as much as it catches and retries. "
        "Until some failures last, this is the textbook case, in which each retry is a fresh chance."
    )
    start = FrozenMap(p=0.99, n=50, every=10, catch=0.8, retries=1)
    every: int = spec(_STEPS, "Steps for each gate", "It checks this many, and retries them together.")
    catch: float = _as_in(Gate, "catch", default=0)
    retries: int = _as_in(Gate, "retries", Count(0, 10), default=0)
    false_alarm: float = _as_in(Gate, "false_alarm", default=0)
    loud: float = _as_in(Model, "loud", default=0)
    systematic: float = spec(*_LASTING, default=0)
    same_verdict: float = spec(*_SAME, default=0)

    def answer(self) -> TopicAnswer:
        step = Model("Step", p=self.p, repeat=self.n, loud=self.loud, systematic=self.systematic, cost=1)
        check = {key: getattr(self, key) for key in ("catch", "retries", "false_alarm", "same_verdict")}
        gate = Gate("Gate", steps=(), **check)
        flow = gated_chain(step, self.every, gate)
        result, bare = evaluate(flow), evaluate(_alone(step))
        return TopicAnswer(
            f"Success is {_success(flow)} with gates, and {_success(bare.workflow)} without.",
            f"Wrong and unnoticed: {percent(result.silent_failure)}, against {percent(bare.silent_failure)}. "
            f"Sent to a person: {percent(result.escalated)}. "
            f"Steps run: {number(result.cost)}, against {number(bare.cost)}.",
            reliability.course_plot(flow, height=190, with_target=False),
            "p n every catch retries systematic",
            "same_verdict false_alarm loud",
        )


@declared
class Trials(Chain):
    kind = "consistency"
    title = "Capable, or reliable"
    how_to_read = (
        "pass@k needs one of k trials to pass, and pass^k needs all. Until some failures last or some tasks are "
        "harder, this is the textbook case, in which each trial is a fresh chance."
    )
    start = FrozenMap(p=0.9, n=1, k=4)
    k: int = spec(Count(1, 30), "Trials, k", "How many times the same task is run.")
    correlation: float = _as_in(Workflow, "correlation", Probability(most=MOST_CORRELATION), default=0)
    systematic: float = spec(*_LASTING, default=0)

    def answer(self) -> TopicAnswer:
        flow = _alone(Model("Step", p=self.p, repeat=self.n, systematic=self.systematic), self.correlation)
        result, k = evaluate(flow), self.k
        return TopicAnswer(
            f"{f'All {k} pass' if k > 1 else 'It passes'}: {percent(result.pass_hat(k), 2)}. "
            f"At least one passes: {percent(result.pass_at(k), 2)}.",
            f"One trial passes {percent(result.success)} of the time.",
            reliability.consistency_plot(flow, max(10, k)),
            "p n k systematic correlation",
        )


@declared
class Drift(Topic):
    kind = "drift"
    title = "Drift and re-grounding"
    how_to_read = (
        "One slip makes the next likelier, and enough of them derail the run. Re-grounding clears them. "
        "It assumes one try, and tasks that are all equally hard."
    )
    start = FrozenMap(p=0.95, turns=27, drift=0.23, derail_after=3, reground_every=9, recover=0.8)
    p: float = _as_in(Loop, "p", Probability())
    turns: int = _as_in(Loop, "turns", _TURNS)
    drift: float = _as_in(Loop, "drift", default=0)
    derail_after: int = _as_in(Loop, "derail_after", Count(1, 10))
    reground_every: int | None = _as_in(Loop, "reground_every", _TURNS, default=None)
    recover: float = _as_in(Loop, "recover", default=0)

    def answer(self) -> TopicAnswer:
        fields = "p turns drift derail_after reground_every recover"
        loop = Loop("Agent", **{key: getattr(self, key) for key in fields.split()})
        adrift = loop.replace(reground_every=None)
        loops = {
            "Re-grounded": loop,
            "Never re-grounded": adrift,
            "Neither drift nor re-grounding": adrift.replace(drift=0),
        }
        turns = sorted({self.turns, *(max(1, round(i * max(40, self.turns) / 40)) for i in range(1, 41))})
        curves = {name: _sweep(each, "turns", turns) for name, each in loops.items()}
        grounded, drifting, steady = (_success(_alone(each)) for each in loops.values())
        headline = f"Success is {grounded} with re-grounding, and {drifting} without."
        if not self.reground_every:
            del curves["Re-grounded"]
            headline = f"Success is {drifting}, never re-grounded."
        detail = loop.caveat or f"With no drift and no re-grounding it would be {steady}."
        plot = reliability.curves_plot("Success as the run gets longer", "Turns", curves, self.turns)
        return TopicAnswer(headline, detail, plot, fields)


@declared
class Votes(Chain):
    kind = "votes"
    title = "A million steps, by voting"
    how_to_read = (
        "Each step is sampled until one answer leads by a margin. Until some failures last, this is the textbook "
        "case, in which each sample is a fresh chance. Votes cannot mend a failure that lasts."
    )
    start = FrozenMap(p=0.9978, n=1_048_575, ahead_by=3, target=0.95)
    ahead_by: int = _as_in(Model, "ahead_by", Count(1, 40), default=1)
    systematic: float = spec(*_LASTING, default=0)
    target: float = spec(*_TARGET)

    def answer(self) -> TopicAnswer:
        step = Model("Step", p=self.p, repeat=self.n, ahead_by=self.ahead_by, systematic=self.systematic)
        samples = evaluate(_alone(step.replace(repeat=1, cost=1))).cost
        try:
            least = vote_margin(self.p, self.n, self.target, self.systematic)
            detail = f"The least margin that reaches {percent(self.target, 4)} is {least}."
        except InputError as error:
            least, detail = 0, str(error)
        curve = _sweep(step, "ahead_by", list(range(1, 1 + min(100, max(6, least + 2, self.ahead_by + 2)))))
        headline = f"Success is {_success(_alone(step))}, for {plural(samples, 'sample')} a step."
        series = {"Voted steps": curve}
        plot = reliability.curves_plot("Success against the margin", "Ahead by", series, self.ahead_by)
        return TopicAnswer(headline, detail, plot, "p n ahead_by systematic target")


def _sweep(block: Block, key: str, values: list[int]) -> list[tuple[float, float]]:
    _, *rows = what_if(_alone(block), [((0, 0), (block.replace(**{key: value}),)) for value in values])
    return [(value, row["success"]) for value, row in zip(values, rows, strict=True)]


TOPICS = {each.kind: each for each in (Compounding, Gates, Trials, Drift, Votes)}


def calculator_form(topic: str = "compounding", **numbers: Any) -> Form[Topic]:
    """The controls of one calculator, at its starting numbers but for these."""
    chosen = TOPICS[argument("topic", topic, Choice(tuple(TOPICS)))]
    return Form("calculator", chosen(**{**chosen.start, **numbers}), count_sliders=True)


class Calculator(LiveWidget):
    """A live calculator for one idea. It starts at the textbook case, where no failure lasts.

    topic: "compounding", "gates", "consistency", "drift" or "votes".
    numbers: its starting numbers.

    >>> rb.Calculator("compounding", p=0.99, n=50).answer
    'Success over 50 steps at 99% is 60.5%. It is a coin flip after 69 steps.'
    """

    def __init__(self, topic: str = "compounding", **numbers: Any) -> None:
        self._form = calculator_form(topic, **numbers)
        super().__init__()
        self._refresh()

    @property
    def answer(self) -> str:
        """What the calculator says now."""
        answer = self._form.record.answer()
        return f"{answer.headline} {answer.detail}"

    def _refresh(self) -> None:
        self._page = self._sendable(render("widgets/calculator.html", form=self._form))

    def _on_set(self, _form: str, key: str, value: Any, _gesture: str = "") -> None:
        self._form.set(key, value)

    def _on_slide(self, _form: str, key: str, position: float, _gesture: str = "") -> None:
        self._form.set(key, self._form.slid(key, position))
