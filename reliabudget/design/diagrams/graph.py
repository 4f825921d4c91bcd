"""A flowchart as a graph with one start and one end, and the cycles in it."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from reliabudget.design.diagrams.flowchart import Arrow, Flowchart
from reliabudget.design.errors import InputError, quoted

# No id in a flowchart has a bracket.
START, END = "(start)", "(end)"


class Edge(NamedTuple):
    """An arrow as drawn, and where it is taken to lead."""

    to: str
    arrow: Arrow


Graph = dict[str, list[Edge]]


class Stage(NamedTuple):
    """A node, or all the nodes on the cycles through it. Between stages, arrows only lead forward."""

    head: str
    cycle: tuple[str, ...]
    exits: list[Edge]


def _with_subgraphs_opened(chart: Flowchart) -> list[Arrow]:
    """An arrow to a subgraph leads to its first nodes, and one from it leaves from its last."""
    arrows = list(dict.fromkeys(chart.arrows))
    for name, mentioned in chart.subgraphs.items():
        ends = {end for arrow in arrows for end in arrow[:2]}
        members = [id for id in dict.fromkeys(mentioned) if id in ends or id not in chart.subgraphs]
        members += [way_out for id in members if (way_out := f"({id} out)") in ends]
        if name in ends and members:
            inside = [arrow for arrow in arrows if arrow.source in members and arrow.target in members]
            firsts = [id for id in members if all(arrow.target != id for arrow in inside)] or members[:1]
            lasts = [id for id in members if all(arrow.source != id for arrow in inside)] or members[-1:]
            out = f"({name} out)"
            arrows = [arrow._replace(source=out) if arrow.source == name else arrow for arrow in arrows]
            arrows += [*(Arrow(name, id) for id in firsts), *(Arrow(id, out) for id in lasts)]
    return arrows


def graph_of(chart: Flowchart, names: dict[str, str]) -> Graph:
    """Every node can be reached from START, and every way on ends at END or in a cycle."""
    arrows = _with_subgraphs_opened(chart)
    sources, targets = {arrow.source for arrow in arrows}, {arrow.target for arrow in arrows}
    ids = [id for id in chart.nodes if id in names or id in sources or id in targets]
    graph: Graph = {id: [] for id in (*ids, *sorted(sources | targets))}
    _refuse_if_apart(graph, arrows, names)
    for arrow in arrows:
        is_end_marker = arrow.target not in names and arrow.target not in sources
        graph[arrow.source].append(Edge(END if is_end_marker else arrow.target, arrow))
    graph = {id: edges or [Edge(END, Arrow(id, END))] for id, edges in graph.items() if edges or id in names}
    firsts: list[str] = []
    for id in sorted(graph, key=lambda id: id in targets):
        if id not in reached(graph, firsts):
            firsts.append(id)
    firsts.sort(key=list(graph).index)
    return {START: [Edge(id, Arrow(START, id)) for id in firsts], **graph}


def _refuse_if_apart(ids: Iterable[str], arrows: list[Arrow], names: dict[str, str]) -> None:
    if not names:
        raise InputError("has no steps. Draw some, such as A[Read the request] --> B[Answer it].")
    both_ways: Graph = {id: [] for id in ids}
    for arrow in arrows:
        both_ways[arrow.source].append(Edge(arrow.target, arrow))
        both_ways[arrow.target].append(Edge(arrow.source, arrow))
    largest = max((reached(both_ways, [id]) for id in names), key=len)
    if apart := [name for id, name in names.items() if id not in largest]:
        raise InputError(f"no arrow joins {quoted(apart[0])} to the rest. Draw one, or take that part out.")


def reached(graph: Graph, starts: Iterable[str], without: Collection[str] = ()) -> set[str]:
    """The starts, and all that their arrows lead to within the graph."""
    found, waiting = set(), list(starts)
    while waiting:
        if (id := waiting.pop()) in graph and id not in found and id not in without:
            found.add(id)
            waiting += [edge.to for edge in graph[id]]
    return found


def in_order(graph: Graph, start: str) -> list[str]:
    """The nodes, each before those that it leads to, except by an arrow that closes a cycle."""
    seen: set[str] = set()
    finished: list[str] = []

    def visit(id: str) -> None:
        if id in graph and id not in seen:
            seen.add(id)
            for edge in graph[id]:
                visit(edge.to)
            finished.append(id)

    visit(start)
    return finished[::-1]


def stages(graph: Graph, start: str) -> list[Stage]:
    """The strongly connected components in order: nodes that lead to each other. The first is the head."""
    order = in_order(graph, start)
    ahead = {id: reached(graph, [id]) for id in order}
    head_of = {id: next(x for x in order if x in ahead[id] and id in ahead[x]) for id in order}
    found = []
    for head in (id for id in order if head_of[id] == id):
        members = tuple(id for id in order if head_of[id] == head)
        edges = [edge for id in members for edge in graph[id]]
        exits = [Edge(head_of.get(to, to), arrow) for to, arrow in edges if to not in members]
        found.append(Stage(head, members if len(exits) < len(edges) else (), exits))
    return found
