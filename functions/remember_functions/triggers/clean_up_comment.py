from remember.bookkeeping import EntryRef, Event
from remember.indexing.repair import reconcile
from remember.services import Services
from remember.spaces.record import Copy
from remember.storage.schema.discussions import COMMENTS
from remember.tasks import start_task_if_needed
from remember.unit import Unit
from remember_functions.declarations.background import trigger


@trigger(COMMENTS, "deleted")
def clean_up_comment(services: Services, event: Event) -> None:
    """Remove an erased comment's index entry, history, votes and flags."""
    comment_id = event.fields["id"]
    # With no root, the whole thread is being erased, and in bulk.
    if root := Unit(services).get(Copy, event.fields["thread_id"]):
        reconcile(services, [EntryRef(partition=root.partition, id=comment_id)])
        state = {"comment_ids": [comment_id]}
        start_task_if_needed(services, "erase_attachments", comment_id, state)
