"""Counts how often a copy appears in other people's results."""

from collections import Counter
from collections.abc import Iterable

from remember.call import Call
from remember.ids import new_id
from remember.spaces.record import Copy, CopyStats, Discovery
from remember.unit import Unit, transact

_BATCH = 100


def note_discoveries(call: Call, found: Iterable[object]) -> None:
    """One write for the whole search, which succeeds even if this write does not."""
    ids = [each.id for each in found if isinstance(each, Copy) and each.author_id != call.user_id]
    if ids:
        discovery = Discovery(id=new_id("discovery"), copy_ids=ids)
        call.afterwards(lambda: transact(call.services, lambda unit: unit.put(discovery)))


def fold_discoveries(unit: Unit) -> int:
    """Move one batch of discoveries into the counts. Returns its size."""
    discoveries = unit.find(Discovery, Discovery.kind.everywhere(), _BATCH)
    counts = Counter(each for discovery in discoveries for each in discovery.copy_ids)
    for copy in filter(None, unit.get_many(Copy, counts)):
        unit.guard(copy.path)  # Or this could bring back the counters of an erased copy.
        unit.increment(
            CopyStats.kind.path(copy.id), {"discovery_count": counts[copy.id]}, id=copy.id
        )
    for discovery in discoveries:
        unit.delete(discovery)
    return len(discoveries)
