"""Turns scored pairs into groups, never joining two listings that contradict each other."""

from collections.abc import Callable

import numpy as np

from nightaudit.hotels.matching.arrays import Array, largest, spans

# Says of each pair of rows whether the two must stay apart.
Objection = Callable[[Array, Array], Array]


def join(groups: Array, a: Array, b: Array, objection: Objection) -> Array:
    """Joins groups along pairs, which come best first.

    A group is named by one of its rows. In each round, two groups that are each other's best choice are joined
    unless there is an objection to any two of their members, which gives what taking the pairs one by one would.
    """
    size = len(groups)
    waiting = np.flatnonzero(groups[a] != groups[b])
    while len(waiting):
        one, other = groups[a[waiting]], groups[b[waiting]]
        best = -np.maximum(largest(size, one, -waiting, -len(a)), largest(size, other, -waiting, -len(a)))
        mutual = (best[one] == waiting) & (best[other] == waiting)
        left, right = one[mutual], other[mutual]
        pair, x, y = _members_of_both(groups, left, right)
        agreed = np.bincount(pair[objection(x, y)], minlength=len(left)) == 0

        # Joined or refused, these two groups are not considered again.
        partner = np.arange(size)
        partner[right] = left
        waiting = waiting[partner[one] != partner[other]]
        partner[right[~agreed]] = right[~agreed]
        groups = partner[groups]
    return groups


def _members_of_both(groups: Array, left: Array, right: Array) -> tuple[Array, Array, Array]:
    """Every member of a left group with every member of its right group, and the number of that pair."""
    involved = np.zeros(len(groups), bool)
    involved[left] = involved[right] = True
    members = np.flatnonzero(involved[groups])
    members = members[np.argsort(groups[members])]
    sizes = np.bincount(groups[members], minlength=len(groups))
    starts = sizes.cumsum() - sizes
    counts = sizes[left] * sizes[right]
    pair = np.repeat(np.arange(len(left)), counts)
    row, column = np.divmod(spans(np.zeros_like(counts), counts), sizes[right][pair])
    return pair, members[starts[left][pair] + row], members[starts[right][pair] + column]
