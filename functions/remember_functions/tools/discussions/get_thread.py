from remember.call import Call
from remember.discussions.reading import locate, spaces_viewed
from remember.discussions.threads import Sort, read_thread
from remember.discussions.views import CommentView, show_comments
from remember.inputs import Count, Cursor, Id, Input, Name
from remember.spaces.copies import stats_of
from remember.spaces.requests import synonyms_of_space
from remember.spaces.views import CopyView, show_copy
from remember_functions.declarations.tool import Reply, tool


class Arguments(Input):
    synonyms = {**synonyms_of_space("space"), "thread_id": "memory_id"}

    memory_id: Id
    """The published memory's id, or that of any comment on it."""
    space: Name | None = None
    """Apply this space's moderation."""
    sort: Sort = "recent"
    limit: Count | None = None
    """100 by default."""
    cursor: Cursor | None = None


class Result(Reply):
    memory: CopyView
    comments: list[CommentView]
    total: int
    """Over all pages, stubs and hidden comments included."""
    next_cursor: str | None


@tool("read", core=True, uses_index=False)
def get_thread(call: Call, args: Arguments) -> Result:
    """Read a published memory and its comments, as a flat list linked by `parent_id`."""
    _, root = locate(call, args.memory_id)
    within = spaces_viewed(call, root, args.space)
    page = read_thread(call, root, args.sort, args.limit, args.cursor)
    stats = stats_of(call, root)
    return Result(
        memory=show_copy(call, root, within),
        comments=show_comments(call, page.items, root, within),
        total=stats.comment_count + stats.stub_count,
        next_cursor=page.next_cursor,
    )
