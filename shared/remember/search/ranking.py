"""Orders candidates by the sum of a few named signals, each of which gives points.

`python -m benchmarks.ablation` shows what each is worth.
"""

from collections.abc import Callable

import numpy as np

from remember.search.candidates import DAY, Candidates
from remember.search.neighbours import Scores, best_in_group
from remember.search.traits import TELLS_WHEN


def _keywords(found: Candidates) -> Scores:
    return 4 * _keyword_share(found) * found.keyword_match


def _meaning(found: Candidates) -> Scores:
    return 6 * (2 - _keyword_share(found)) * found.centred_similarity


def _every_word(found: Candidates, _: Scores) -> Scores:
    """What holds the whole of a name or an identifier beats what only resembles it."""
    return 4 * _keyword_share(found) * found.holds_all


def _other_words(found: Candidates, _: Scores) -> Scores:
    """A word that a text lacks counts in part, if the text resembles those that have it."""
    words: Scores = (found.like_holders * ~found.holds) @ found.term_worth
    return 2 * _keyword_share(found) * words


def _neighbours(found: Candidates, match: Scores) -> Scores:
    """A reply seldom repeats the words that it answers."""
    words: Scores = found.borrowed @ found.term_worth
    return 3 * _keyword_share(found) * words + 0.3 * found.neighbours.surplus(match)


def _conversation(found: Candidates, match: Scores) -> Scores:
    """A turn is drawn part of the way up to the best of its conversation."""
    if found.neighbours.loose.all():
        return np.zeros_like(match)
    groups = (card.conversation or card.id for card in found.pool.cards)
    return 0.3 * (best_in_group(match, groups) - match)


def _same_day(found: Candidates, match: Scores) -> Scores:
    """With no conversation to go by, a match counts for more on a day that has a better one."""
    best = best_in_group(match, ((found.occurred_at + found.query.utc_offset) // DAY).tolist())
    return 0.2 * _above_mean(best) * (found.related & found.neighbours.loose)


def _speaker(found: Candidates, match: Scores) -> Scores:
    """It counts for less where the text holds the name too, and so has points for it already."""
    if not found.named_speakers:
        return np.zeros_like(match)
    return np.where(found.names_speaker, 1.0, 2.5) * found.by_named_speaker


def _date(found: Candidates, match: Scores) -> Scores:
    """It fades slowly after the period, because things are often told some days later."""
    if not found.query.periods:
        return np.zeros_like(match)
    days = found.days_from_periods
    nearness: Scores = np.exp(np.minimum(days, -days / 7)).max(axis=1)
    # "What shall I cook tonight?" does not ask for all that happened today.
    return 4 * nearness * (found.related if found.has_topic else 1)


def _tells_when(found: Candidates, match: Scores) -> Scores:
    return 0.5 * match * (found.query.asks_when and found.having(TELLS_WHEN))


def _asks(found: Candidates, _: Scores) -> Scores:
    """A question looks like a query, but its answer is somewhere else."""
    return -0.5 * found.asks


def _substance(found: Candidates, match: Scores) -> Scores:
    """A longer text is more likely to hold an answer."""
    return 0.3 * match * _above_mean(np.log1p(np.minimum(found.pool.lengths, 40)))


def _weight(found: Candidates, match: Scores) -> Scores:
    weights: Scores = np.array([card.weight for card in found.pool.cards])
    return 0.5 * (1 + match) * (weights - 0.5)


MATCHES: dict[str, Callable[[Candidates], Scores]] = {
    "keywords": _keywords,
    "meaning": _meaning,
}
"""Their sum is the match: how well a candidate's own text fits the query."""

ADJUSTMENTS: dict[str, Callable[[Candidates, Scores], Scores]] = {
    "every_word": _every_word,
    "other_words": _other_words,
    "neighbours": _neighbours,
    "conversation": _conversation,
    "same_day": _same_day,
    "speaker": _speaker,
    "date": _date,
    "tells_when": _tells_when,
    "asks": _asks,
    "substance": _substance,
    "weight": _weight,
}
"""Most go by the match, so that they reorder what is related without lifting what is not."""


def match_of(found: Candidates) -> Scores:
    return _match({name: signal(found) for name, signal in MATCHES.items()})


def points_of(found: Candidates) -> dict[str, Scores]:
    """What each signal gives each candidate."""
    points = {name: signal(found) for name, signal in MATCHES.items()}
    match = _match(points)
    return points | {name: signal(found, match) for name, signal in ADJUSTMENTS.items()}


def scores_of(points: dict[str, Scores]) -> Scores:
    """Between 0 and 1, in the order of the points' sum."""
    scores: Scores = 1 / (1 + np.exp(1 - np.sum(list(points.values()), axis=0) / 3))
    return scores


def _match(points: dict[str, Scores]) -> Scores:
    match: Scores = np.maximum(np.sum(list(points.values()), axis=0), 0)
    return match


def _keyword_share(found: Candidates) -> float:
    """1 when keywords and meaning are balanced, and 2 with keywords alone."""
    return 2 * (1 - found.query.alpha)


def _above_mean(values: Scores) -> Scores:
    return values - float(values.mean())
