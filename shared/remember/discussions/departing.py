"""Removes what one user has added to discussions, keeping every count exact."""

from remember.discussions.allowance import Commenter, Ticket
from remember.discussions.deleting import erase_some
from remember.discussions.moderating import withdraw_flag
from remember.discussions.record import Comment, Decision, Flag, Vote
from remember.discussions.voting import withdraw_vote
from remember.storage.schema.discussions import (
    COMMENTS_OF_AUTHOR,
    DECISIONS_OF_MODERATOR,
    FLAGS_OF_USER,
    VOTES_OF_USER,
)
from remember.unit import Unit

_BATCH = 100


def remove_participation(unit: Unit, user_id: str) -> int:
    """One commit's worth. Returns its size: call again, in a new unit, until that is 0."""
    return (
        _remove_votes(unit, user_id)
        or _remove_flags(unit, user_id)
        or erase_some(unit, COMMENTS_OF_AUTHOR.where(author_id=user_id))
        or _unsign_decisions(unit, user_id)
        or _remove_allowance(unit, user_id)
    )


def _remove_votes(unit: Unit, user_id: str) -> int:
    votes = unit.find(Vote, VOTES_OF_USER.where(user_id=user_id), _BATCH)
    unit.prefetch(Comment.kind.path(vote.post_id) for vote in votes)
    for vote in votes:
        withdraw_vote(unit, vote)
    return len(votes)


def _remove_flags(unit: Unit, user_id: str) -> int:
    flags = unit.find(Flag, FLAGS_OF_USER.where(user_id=user_id), _BATCH)
    for flag in flags:
        withdraw_flag(unit, flag)
    return len(flags)


def _unsign_decisions(unit: Unit, user_id: str) -> int:
    decisions = unit.find(Decision, DECISIONS_OF_MODERATOR.where(moderator_id=user_id), _BATCH)
    for decision in decisions:
        unit.put(decision.changed(moderator_id=None, reason=None))
    return len(decisions)


def _remove_allowance(unit: Unit, user_id: str) -> int:
    if tickets := unit.purge(Ticket.kind.within(user_id), _BATCH):
        return tickets
    if commenter := unit.get(Commenter, user_id):
        unit.delete(commenter)
    return int(commenter is not None)
