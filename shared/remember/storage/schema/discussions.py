"""Comments, and what hangs from them: counters, history, votes and moderation."""

from remember.storage.kinds import Kind, Lookup

COMMENTS = Kind("comments", events=("created", "deleted"), event_fields=("id", "thread_id"))
_LISTING = ("thread_id", "listed")
COMMENTS_OLDEST_FIRST = Lookup(COMMENTS, equal=_LISTING, order="created_at")
COMMENTS_NEWEST_FIRST = Lookup(COMMENTS, equal=_LISTING, order="created_at", descending=True)
REPLIES = Lookup(COMMENTS, equal=("parent_id", "listed"), order="created_at", descending=True)
COMMENTS_IN_SPACE = Lookup(COMMENTS, contains="spaces", order="created_at", descending=True)
COMMENTS_OF_THREAD = Lookup(COMMENTS, equal=("thread_id",))
COMMENTS_OF_AUTHOR = Lookup(COMMENTS, equal=("author_id",))
COMMENTS_BY_ERASURE = Lookup(COMMENTS, order="erase_at")

TALLIES = Kind("comment_tallies")
TALLIES_BY_SCORE = Lookup(TALLIES, equal=("thread_id",), order="score", descending=True)

WORDINGS = Kind("comment_wordings")
WORDINGS_OF_POST = Lookup(WORDINGS, equal=("post_id",), order="version", descending=True)
WORDINGS_OF_THREAD = Lookup(WORDINGS, equal=("thread_id",))

VOTES = Kind("votes")
VOTES_OF_POST = Lookup(VOTES, equal=("post_id",))
VOTES_OF_THREAD = Lookup(VOTES, equal=("thread_id",))
VOTES_OF_USER = Lookup(VOTES, equal=("user_id",))

FLAGS = Kind("flags")
FLAGS_OF_POST = Lookup(FLAGS, equal=("post_id",))
FLAGS_OF_THREAD = Lookup(FLAGS, equal=("thread_id",))
FLAGS_OF_USER = Lookup(FLAGS, equal=("user_id",))

CASES = Kind("moderation_cases")
CASES_IN_SPACE = Lookup(CASES, equal=("space_id",), order="flagged_at")
CASES_OF_POST = Lookup(CASES, equal=("post_id",))
CASES_OF_THREAD = Lookup(CASES, equal=("thread_id",))

DECISIONS = Kind("moderation_decisions", events=("created",), event_fields=("id",))
DECISIONS_IN_SPACE = Lookup(DECISIONS, equal=("space_id",), order="created_at", descending=True)
DECISIONS_OF_MODERATOR = Lookup(DECISIONS, equal=("moderator_id",))

COMMENTERS = Kind("commenters")
COMMENT_TICKETS = Kind("commenters/*/comment_tickets", expires=True)
