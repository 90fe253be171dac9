"""Remove the thread of a copy that has been erased."""

from remember.discussions.record import Case, Comment, Flag, Tally, Vote, Wording
from remember.discussions.sweeping import sweep
from remember.notifications.record import MutedThread
from remember.spaces.record import Copy, CopyStats
from remember.storage.schema.discussions import (
    CASES_OF_THREAD,
    COMMENTS_OF_THREAD,
    FLAGS_OF_THREAD,
    TALLIES_BY_SCORE,
    VOTES_OF_THREAD,
    WORDINGS_OF_THREAD,
)
from remember.storage.schema.notifications import MUTES_OF_THREAD
from remember.tasks import State
from remember.unit import Unit

# Comments go first: once they have, nothing new can be hung from them.
_PARTS = (
    (Comment, COMMENTS_OF_THREAD),
    (Wording, WORDINGS_OF_THREAD),
    (Case, CASES_OF_THREAD),
    (Flag, FLAGS_OF_THREAD),
    (Vote, VOTES_OF_THREAD),
    (Tally, TALLIES_BY_SCORE),
)


def step(unit: Unit, state: State) -> State | None:
    thread_id = state["thread_id"]
    if unit.get(Copy, thread_id):  # A restored backup may have brought it back.
        return None
    parts = [(model, lookup.where(thread_id=thread_id)) for model, lookup in _PARTS]
    if sweep(unit, [*parts, (MutedThread, MUTES_OF_THREAD.where(id=thread_id))]):
        return state
    if stats := unit.get(CopyStats, thread_id):
        unit.delete(stats)
    return None
