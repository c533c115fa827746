"""The best dependency tree under arc scores: Chu, Liu and Edmonds's algorithm, with one root."""

import numpy as np


def best_tree(scores: np.ndarray) -> np.ndarray:
    """The heads, (words,), of the best tree in which exactly one word hangs from the root.

    `scores` is (words, 1 + words): each word's finite score for the root, then for every word.
    """
    count = len(scores)
    graph = np.full((count + 1, count + 1), -np.inf)
    graph[1:] = scores
    np.fill_diagonal(graph, -np.inf)
    heads = graph.argmax(1)
    if np.count_nonzero(heads[1:] == 0) == 1 and _cycle(heads) is None:
        return heads[1:]
    # Every tree needs one arc from the root. At this price no tree can afford a second.
    graph[1:, 0] -= 1 + count * np.ptp(graph[np.isfinite(graph)])
    return _arborescence(graph)[1:]


def _cycle(heads: np.ndarray) -> np.ndarray | None:
    above, visitor = heads.tolist(), [0] * len(heads)
    for start in range(1, len(above)):
        node = start
        while node and not visitor[node]:
            visitor[node], node = start, above[node]
        if node and visitor[node] == start:
            cycle = [node]
            while above[cycle[-1]] != node:
                cycle.append(above[cycle[-1]])
            return np.array(cycle)
    return None


def _arborescence(graph: np.ndarray) -> np.ndarray:
    """Contract cycles of best arcs until none is left, then open them again in reverse."""
    contractions = []
    while (cycle := _cycle(heads := graph.argmax(1))) is not None:
        rest = np.delete(np.arange(len(graph)), cycle)
        # Entering the cycle at a node replaces that node's arc within it.
        entering = graph[cycle][:, rest] - graph[cycle, heads[cycle], None]
        leaving = graph[rest][:, cycle]
        contractions.append((heads, rest, cycle[entering.argmax(0)], cycle[leaving.argmax(1)]))
        smaller = np.full((len(rest) + 1, len(rest) + 1), -np.inf)
        smaller[:-1, :-1] = graph[rest][:, rest]
        smaller[-1, :-1], smaller[:-1, -1] = entering.max(0), leaving.max(1)
        graph = smaller
    for outer, rest, entries, exits in reversed(contractions):
        inside = heads[:-1] == len(rest)
        outer[rest] = np.where(inside, exits, rest[np.where(inside, 0, heads[:-1])])
        outer[entries[heads[-1]]] = rest[heads[-1]]
        heads = outer
    return heads
