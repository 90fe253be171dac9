"""A published memory and its discussion."""

from functools import partial

from starlette.responses import Response

from remember.errors import NotFound
from remember_functions.web.comment_tree import in_reading_order
from remember_functions.web.page import page
from remember_functions.web.visit import PAGE_SIZE, Json, Visit

_COMMENTS_A_PAGE = 100


@page("/threads/{thread_id}")
def thread(visit: Visit) -> Response:
    """With `comment`, only that one, its parent and its replies: they may be on any page."""
    focus = visit.asked("comment")
    found = visit.call(
        "get_thread",
        memory_id=visit.path["thread_id"],
        space=visit.asked("space"),
        sort=visit.asked("sort") or "oldest",
        cursor=None if focus else visit.asked("cursor"),
        limit=1 if focus else min(_COMMENTS_A_PAGE, visit.services.settings.max_thread_limit),
    )
    memory = found["memory"]
    spaces = [
        each for each in visit.call("list_spaces")["spaces"] if each["id"] in memory["spaces"]
    ]
    if focus:
        found |= _around(visit, memory, focus)
    here = [each for each in spaces if visit.asked("space") in ("", each["id"])]
    return visit.render(
        "thread",
        **found,
        placed=list(in_reading_order(found["comments"])),
        spaces=spaces,
        moderated=next((each for each in here if each["can_moderate"]), None),
        muted=memory["id"] in visit.peek("get_notification_settings").get("muted_threads", ()),
    )


@thread.action
def reply(visit: Visit) -> Response:
    written = visit.call(
        "create_comment", parent_id=visit.form["on"], content=visit.form["content"]
    )
    return _back_to(visit, written["comment_id"])


@thread.action
def edit(visit: Visit) -> Response:
    visit.call("update_memory", memory_id=visit.form["on"], content=visit.form["content"])
    return _back_to(visit, visit.form["on"])


@thread.action
def discard(visit: Visit) -> Response:
    deleted = visit.call("delete_memory", memory_id=visit.form["on"])
    return visit.done(deleted, "Deleted your comment.", visit.here(comment=None, cursor=None))


@thread.action
def vote(visit: Visit) -> Response:
    visit.call("vote_comment", comment_id=visit.form["on"], vote=visit.form["vote"])
    return _back_to(visit, visit.form["on"])


@thread.action
def flag(visit: Visit) -> Response:
    post_id, reason = visit.form["on"], visit.form["reason"]
    visit.call("flag_comment", comment_id=post_id, reason=reason, space_id=visit.asked("space"))
    return _back_to(visit, post_id, "Flagged. The moderators will see it, but not your name.")


@thread.action
def moderate(visit: Visit) -> Response:
    form = visit.form
    visit.call("hide_comment", comment_id=form["on"], space_id=form["space"], hidden=form["hidden"])
    return _back_to(visit, form["on"])


@thread.action
def mute(visit: Visit) -> Response:
    form = visit.form
    muted = visit.call("mute_thread", thread_id=form["on"], muted=form["muted"])["muted"]
    return visit.go(notice="Muted this thread." if muted else "You will hear of this thread again.")


def _around(visit: Visit, memory: Json, comment_id: str) -> Json:
    read = partial(visit.peek, "get_memory", space=visit.asked("space"))
    comment = read(memory_id=comment_id).get("memory", {})
    if comment.get("thread_id") != memory["id"]:
        raise NotFound("That comment is no longer in this thread.", error="Comment not found")
    is_reply = comment["parent_id"] != memory["id"]
    parent = read(memory_id=comment["parent_id"]) if is_reply else {}
    replies = visit.call(
        "search_space",
        spaces=[visit.asked("space")] if visit.asked("space") else memory["spaces"],
        filters={"parent_id": comment_id},
        cursor=visit.asked("cursor"),
        limit=min(PAGE_SIZE, visit.services.settings.max_search_limit),
    )
    leading = [each for each in (parent.get("memory"), comment) if each]
    return {"comments": [*leading, *replies["memories"]], "next_cursor": replies["next_cursor"]}


def _back_to(visit: Visit, post_id: str, notice: str = "") -> Response:
    return visit.go(f"{visit.here()}#{post_id}", notice)
