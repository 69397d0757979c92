"""Pair two lists by rounds of evidence, the surest first. A match is unique or it is not made."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

A = TypeVar("A", bound=Hashable)
B = TypeVar("B", bound=Hashable)


class Evidence(Generic[A, B]):
    """Two things match if they share a key, and `agree` finds nothing against it."""

    def __init__(
        self,
        left_keys: Callable[[A], Iterable[Hashable]],
        right_keys: Callable[[B], Iterable[Hashable]],
        agree: Callable[[A, B], bool] = lambda *_: True,
    ) -> None:
        self.left_keys, self.right_keys, self.agree = left_keys, right_keys, agree


def pair(left: Sequence[A], right: Iterable[B], rounds: Iterable[Evidence[A, B]]) -> dict[A, B]:
    pairs: dict[A, B] = {}
    free = dict.fromkeys(right)
    for evidence in rounds:
        if len(pairs) == len(left):
            break
        index = defaultdict(list)
        for other in free:
            for key in filter(None, evidence.right_keys(other)):
                index[key].append(other)
        options: dict[A, list[B]] = {}
        for one in (one for one in left if one not in pairs):
            sharing = {
                other: None for key in evidence.left_keys(one) for other in index.get(key, [])
            }
            options[one] = [other for other in sharing if evidence.agree(one, other)]
        wanted = Counter(other for found in options.values() for other in found)
        for one, found in options.items():
            if len(found) == 1 and wanted[found[0]] == 1:
                pairs[one] = found[0]
                del free[found[0]]
    return pairs
