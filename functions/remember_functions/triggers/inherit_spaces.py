from remember.bookkeeping import Event
from remember.services import Services
from remember.spaces.copies import follow_spaces
from remember.storage.schema.spaces import COPIES
from remember.unit import transact
from remember_functions.declarations.background import trigger


@trigger(COPIES, "updated")
def inherit_spaces(services: Services, event: Event) -> None:
    """Make a thread's comments follow their memory into and out of spaces."""
    transact(services, lambda unit: follow_spaces(unit, event.fields["id"]))
