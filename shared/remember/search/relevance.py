"""Which candidates answer the query at all. Ranking only compares them with each other."""

import numpy as np

from remember.search.candidates import DAY, Candidates
from remember.search.neighbours import Mask

_SHARE_OF_BEST = 0.5
"""What is less similar than this share of the best would only pad an answer."""


def relevant(found: Candidates) -> Mask:
    near_best = found.similarity >= _SHARE_OF_BEST * found.similarity.max()
    # Until a memory has a vector, its words are all that there is to go by.
    matches = found.related & (near_best | ~found.embedded)
    matches |= found.holds @ found.term_worth**2 >= 0.5
    if found.query.relative and not found.has_topic:
        matches &= _from_around_then(found)
    replies = found.neighbours.surplus((matches & found.asks).astype(np.float32)) == 1
    answers: Mask = matches | replies | _is_all_that_was_asked(found)
    return answers


def _from_around_then(found: Candidates) -> Mask:
    """Within a week of a period, or within its own length: near enough to speak of it so."""
    margins = [max(7, (end - start) / DAY) for start, end in found.query.periods]
    return np.asarray((np.abs(found.days_from_periods) <= margins).any(axis=1))


def _is_all_that_was_asked(found: Candidates) -> Mask:
    """A query such as "What did Ann say yesterday?" has no subject but a speaker and a time."""
    query, speakers = found.query, found.named_speakers
    asked = np.full(len(found), bool(query.periods or speakers) and not found.has_topic)
    if query.periods:
        asked &= (found.days_from_periods == 0).any(axis=1)
    if speakers:
        asked &= found.by_named_speaker
    return asked
