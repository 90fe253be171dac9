"""Who is told of a new comment, or of an automatic hide."""

from collections.abc import Sequence

from remember.accounts.keys import Key
from remember.accounts.preferences import NotificationKind
from remember.accounts.users import User
from remember.discussions.record import Comment, Decision
from remember.notifications.inbox import notify
from remember.spaces.access import is_open_to, load_spaces
from remember.spaces.record import Copy
from remember.storage.schema.accounts import KEYS_WITH_SCOPE
from remember.unit import Unit


def tell_of_comment(unit: Unit, comment_id: str) -> None:
    """Somebody who wrote both the memory and the parent hears of it as a reply."""
    comment = unit.get(Comment, comment_id)
    root = unit.get(Copy, comment.thread_id) if comment else None
    if comment is None or comment.deleted or root is None:
        return
    kinds: dict[str, NotificationKind] = {root.author_id: "comment"}
    if (parent := unit.get(Comment, comment.parent_id)) and not parent.deleted:
        kinds[parent.author_id] = "reply"
    kinds.pop(comment.author_id, None)
    showing = load_spaces(unit, comment.changed(spaces=root.spaces).shown_in)
    for user_id, kind in kinds.items():
        if space := next((each for each in showing if each and is_open_to(user_id, each)), None):
            notify(
                unit,
                user_id,
                kind,
                cause=comment.id,
                actor=comment.byline,
                thread_id=root.id,
                comment_id=comment.id,
                space_id=space.id,
                at=comment.created_at,
            )


def moderators_to_tell(unit: Unit, decision: Decision) -> list[str]:
    """Where a public space lists none, those who hold a live admin key."""
    root = unit.get(Copy, decision.thread_id)
    [space] = load_spaces(unit, [decision.space_id])
    if not (decision.action == "auto_hidden" and root and space and space.id in root.spaces):
        return []
    if space.moderators or space.visibility != "public":
        return space.moderators
    keys = unit.scan(Key, KEYS_WITH_SCOPE.where(scopes="admin"))
    admins = unit.get_many(User, {key.user_id for key in keys if not key.revoked_at})
    return [user.id for user in admins if user and not user.disabled]


def tell_of_hide(unit: Unit, decision: Decision, moderators: Sequence[str]) -> None:
    for user_id in moderators:
        notify(
            unit,
            user_id,
            "auto_hidden",
            cause=decision.id,
            thread_id=decision.thread_id,
            comment_id=decision.post_id,
            space_id=decision.space_id,
            at=decision.created_at,
        )
