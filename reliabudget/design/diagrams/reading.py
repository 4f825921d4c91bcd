"""A flowchart's first reading as blocks, in which every number is a guess.

Blocks nest and arrows need not. So each arrow is compared with where its block leads, and named if they differ.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from reliabudget.design.blocks import MOST_LANES, MOST_NESTING, Block, Branch, Lane, Parallel, Path, Workflow
from reliabudget.design.diagrams import answers
from reliabudget.design.diagrams.flowchart import Arrow, Flowchart, node_names, parse
from reliabudget.design.diagrams.graph import END, START, Edge, Graph, Stage, graph_of, reached, stages
from reliabudget.design.edits import splice, walk
from reliabudget.words import named

_DEEPEST = MOST_NESTING - 4  # Leaves room to wrap a step in a gate
_BACK = "(back)"  # Where one turn or try of a cycle ends
# Only words tell a check's way on from its way out. The Designer asks, where a check has both.
_GIVING_UP = re.compile(
    r"give.?up|escalat|fall.?back|hand.?off|abort|cancel|reject|fail|spent|exhaust|max|too many", re.I
)


class _Scope(NamedTuple):
    """Where a list of blocks stands."""

    graph: Graph
    then: str  # The node that follows the list
    depth: int = 0
    deciders: tuple[str, ...] = ()  # The node that ends each cycle around it

    def inside(self, rest: list[Stage]) -> "_Scope":
        """The scope within a block that these stages follow."""
        return self._replace(then=rest[0].head if rest else self.then, depth=self.depth + 1)


def read_diagram(text: str, name: str, tell: Callable[[str], None]) -> Workflow:
    """The design that a flowchart draws. Each arrow that was simplified is told, and noted on a block."""
    chart = parse(text)
    reader = _Reader(chart)
    whole = _Scope(graph_of(chart, reader.names), END)
    flow = Workflow(chart.title or name, steps=reader.blocks_of(whole, START))
    for arrow, how in reader.simplified.items():
        source, target = reader.spoken(arrow.source), reader.spoken(arrow.target)
        tell(note := f"{answers.SIMPLIFIED} from {named(source)} to {named(target)}: {how}.")
        address, block = max(walk(flow), key=lambda each: (each[1].name == source, each[1].name == target))
        if len(block.note) < 2_000:
            flow = splice(flow, address, 1, [block.replace(note=f"{block.note}\n{note}".strip())])
    return flow


def _before_meeting(exits: list[Edge], rest: list[Stage]) -> list[Stage]:
    """The stages up to the first that every one of these ways passes through."""
    ahead = {edge.to for edge in exits}
    for count, stage in enumerate(rest):
        if ahead == {stage.head}:
            return rest[:count]
        if stage.head in ahead:
            ahead.remove(stage.head)
            ahead |= {edge.to for edge in stage.exits} or {END}
    return rest


def _led_to(exits: list[Edge], among: list[Stage]) -> list[Stage]:
    heads = reached({stage.head: stage.exits for stage in among}, [edge.to for edge in exits])
    return [stage for stage in among if stage.head in heads]


def _without(among: list[Stage], others: list[Stage]) -> list[Stage]:
    heads = {stage.head for stage in others}
    return [stage for stage in among if stage.head not in heads]


class _Reader:
    def __init__(self, chart: Flowchart) -> None:
        self.chart, self.names = chart, node_names(chart)
        self.diamonds = {id for id, node in chart.nodes.items() if node.is_diamond}
        self.simplified: dict[Arrow, str] = {}
        # A step on several paths is in each, until the design has doubled.
        self.copies_left = len(self.names)

    def spoken(self, id: str) -> str:
        lines = self.chart.nodes[id].lines if id in self.chart.nodes else ()
        return self.names.get(id) or (" ".join(lines) or id).strip("_()")

    def blocks_of(self, scope: _Scope, start: str) -> list[Block]:
        return self.onward([Edge(start, Arrow(START, start))], stages(scope.graph, start), scope)

    def onward(self, exits: list[Edge], rest: list[Stage], scope: _Scope) -> list[Block]:
        """The blocks for all these stages, to which the exits lead."""
        blocks, rest = self.fork(exits, rest, scope)
        while rest:
            stage, *rest = rest
            exits = stage.exits
            if stage.cycle and scope.depth < _DEEPEST:
                cycle, exits, rest = self.cycle(stage, rest, scope)
                blocks.append(cycle)
            else:
                blocks += self.steps(stage, scope)
            name = self.fork_name(exits, scope.deciders, is_after_cycle=bool(stage.cycle))
            fork, rest = self.fork(exits, rest, scope, name)
            blocks += fork
        return blocks

    def steps(self, stage: Stage, scope: _Scope) -> list[Block]:
        """A diamond is a step only where no branch or cycle stands for it."""
        for edge in (edge for id in stage.cycle for edge in scope.graph[id] if edge.to == stage.head):
            self.simplified[edge.arrow] = "its cycle is nested too deep, and is counted once"
        standing = {*scope.deciders, stage.head} if _divides(stage.exits, scope) else set(scope.deciders)
        ids = [id for id in stage.cycle or [stage.head] if id not in self.diamonds & standing]
        return [self.step(id) for id in ids if id in self.names]

    def step(self, id: str) -> Block:
        return answers.first_step(self.names[id], "handoff" if self.chart.nodes[id].is_handoff else "model")

    def fork_name(self, exits: list[Edge], deciders: tuple[str, ...], is_after_cycle: bool) -> str:
        source = exits[0].arrow.source if exits else ""
        if source not in self.names:
            return ""
        is_the_fork = source in self.diamonds and source not in deciders and not is_after_cycle
        return self.names[source] if is_the_fork else answers.AFTER + self.names[source]

    def fork(
        self, exits: list[Edge], rest: list[Stage], scope: _Scope, name: str = ""
    ) -> tuple[list[Block], list[Stage]]:
        """The branch or lanes that the exits make, if any, and the stages left to follow."""
        if not _divides(exits, scope):
            self.compare(exits, scope.inside(rest).then)
            return [], rest
        plain = [edge for edge in exits if not (edge.arrow.label or edge.arrow.is_dotted)]
        are_lanes = len(plain) > 1 and exits[0].arrow.source not in self.diamonds
        between = _before_meeting(exits, rest)
        ways = [_led_to([edge], between) for edge in exits]
        shared = [stage for stage in between if sum(stage in way for way in ways) > 1]
        copies = [stage for way in ways for stage in way if stage in shared]
        if are_lanes or not self.can_copy(copies, shared):
            ways = [_without(way, shared) for way in ways]
        rest = _without(rest, [stage for way in ways for stage in way])
        labels = [edge.arrow.label or self.spoken(edge.arrow.target) for edge in exits]
        groups = [self.onward([edge], way, scope.inside(rest)) for edge, way in zip(exits, ways, strict=True)]
        parts = list(zip(labels, groups, strict=True))
        name = name or f"Fork to {labels[0]}"
        if not are_lanes:
            paths = [Path(label, share=1 / len(parts), steps=steps) for label, steps in parts]
            return [Branch(name, paths=paths)], rest
        self.simplified |= {edge.arrow: "it is taken in every run" for edge in exits if edge not in plain}
        lanes = [Lane(label, steps=steps) for label, steps in parts if steps]
        if 1 < len(lanes) <= MOST_LANES:
            return [Parallel(name, lanes=lanes)], rest
        return [block for lane in lanes for block in lane.steps], rest

    def can_copy(self, places: list[Stage], originals: list[Stage]) -> bool:
        """Whether these stages can stand in so many places. If so, that is charged."""
        before, after = (sum(len(stage.cycle) or 1 for stage in each) for each in (originals, places))
        if after - before > self.copies_left:
            return False
        self.copies_left -= after - before
        return True

    def compare(self, edges: list[Edge], then: str) -> None:
        for to, arrow in edges:
            if arrow.source != START and (to != then or to not in (arrow.target, END, _BACK)):
                place = {END: "the end", _BACK: "the end of its cycle"}.get(then) or named(self.spoken(then))
                self.simplified.setdefault(arrow, f"it leads to {place}")

    def cycle(self, stage: Stage, rest: list[Stage], scope: _Scope) -> tuple[Block, list[Edge], list[Stage]]:
        """Its turns or its gate, the exits that lead on from that, and the stages left to follow."""
        inner = {id: [edge for edge in scope.graph[id] if edge.to in stage.cycle] for id in stage.cycle}
        way_on = max(stage.exits, key=lambda edge: self.promise(edge, stage, rest), default=None)
        decider = way_on.arrow.source if way_on else stage.head
        name = self.names.get(decider) or self.spoken(decider)
        if decider not in self.diamonds or decider in scope.deciders:
            name = ("Inner cycle at " if decider in scope.deciders else answers.CYCLE_AT) + name
        within = _Scope(inner, _BACK, scope.depth + 1, (*scope.deciders, decider))
        for edge in stage.exits:
            if edge.arrow.source != decider:
                self.simplified[edge.arrow] = "it is taken only when its cycle is over"
        if not way_on or decider == stage.head:
            turn = within._replace(graph={id: _ending_at({stage.head}, edges) for id, edges in inner.items()})
            return answers.first_turns(name, self.blocks_of(turn, stage.head)), stage.exits, rest
        body = self.blocks_of(within._replace(graph=self.one_try(inner, stage.head, decider)), stage.head)
        fallback, rest = self.fallback(way_on, stage.exits, rest, scope)
        return answers.first_gate(name, body, fallback), [way_on], rest

    def promise(self, exit: Edge, stage: Stage, rest: list[Stage]) -> tuple[bool, bool, bool, int, int]:
        """How much an exit looks like the way that good work goes on."""
        source, target, label, _ = exit.arrow
        return (
            not _GIVING_UP.search(label),
            not _GIVING_UP.search(self.names.get(target, "")),
            source != stage.head,
            len(_led_to([exit], rest)),
            stage.cycle.index(source),
        )

    def one_try(self, inner: Graph, head: str, check: str) -> Graph:
        """A cycle, cut where its check sends work back. What lies on the way back ends each try."""
        back = [edge for edge in inner[check] if check not in reached(inner, [edge.to], without=[head])]
        back = back or inner[check]
        tried = inner | {check: [edge for edge in inner[check] if edge not in back]}
        first_try = reached(tried, [head])
        self.simplified |= {edge.arrow: "every try runs the whole cycle" for edge in back if edge.to != head}
        tried[check] += [edge for edge in back if edge.to not in first_try] or [Edge(_BACK, back[0].arrow)]
        return {id: edges if id in first_try else _ending_at(first_try, edges) for id, edges in tried.items()}

    def fallback(
        self, way_on: Edge, exits: list[Edge], rest: list[Stage], scope: _Scope
    ) -> tuple[list[Block], list[Stage]]:
        """A gate's other exits. Unless they come straight back to its way on, the run has not done its job."""
        ways_out = list({edge.to: edge for edge in exits if edge.to != way_on.to}.values())
        for edge in exits:
            if edge.to == way_on.to and edge != way_on:
                self.simplified[edge.arrow] = "only work that passes the check goes that way"
        if not ways_out:
            return [], rest
        between = _before_meeting([way_on, *ways_out], rest)
        comes_back = way_on.to != END and not _led_to([way_on], between)
        own = _led_to(ways_out, between if comes_back else rest)
        shared = _led_to([way_on], rest)
        only_own = _without(own, shared)
        rest = _without(rest, only_own)
        inside = scope.inside(rest if comes_back else [])
        blocks = self.onward(ways_out, own if self.can_copy(own, only_own) else only_own, inside)
        return blocks if comes_back else [*blocks, answers.HANDOFF], rest


def _divides(exits: list[Edge], scope: _Scope) -> bool:
    return len(exits) > 1 and scope.depth < _DEEPEST


def _ending_at(ends: set[str], edges: list[Edge]) -> list[Edge]:
    return [edge._replace(to=_BACK) if edge.to in ends else edge for edge in edges]
