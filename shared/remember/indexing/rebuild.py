"""Rebuilds the index from the records, while it goes on answering searches."""

from collections.abc import Callable, Iterator

from remember.bookkeeping import EntryRef
from remember.indexing.entries import write_entries
from remember.indexing.repair import current_model, out_of_line, reconcile
from remember.indexing.searchable import SEARCHABLE
from remember.paging import batches
from remember.records import Searchable
from remember.search.analysis import ANALYSIS_VERSION
from remember.services import Services
from remember.storage.cards import Card
from remember.storage.index import Entry, Stamp
from remember.storage.kinds import Position

BATCH = 200

# The index itself says what it was built with, so a wiped one is noticed like a changed model.
_MARKER = EntryRef(partition="Memory_meta", id="complete")


def built_with(services: Services) -> Stamp | None:
    return services.index.stamps(_MARKER.partition, [_MARKER.id]).get(_MARKER.id)


def needs_rebuild(services: Services) -> bool:
    found, model = built_with(services), current_model(services)
    if found is None or found.version != ANALYSIS_VERSION:
        return True
    # Switching the model off counts too, or switching it back on would look like no change.
    return model is not None and found.model != model


def mark_built(services: Services, model: str) -> None:
    marker = Entry(Card(_MARKER.id), Stamp(ANALYSIS_VERSION, model), (), None)
    services.index.put(_MARKER.partition, [marker])


def records_after(services: Services, path: str | None = None) -> Iterator[Searchable]:
    """Every searchable record in path order, resuming after `path`."""
    for model in sorted(SEARCHABLE.values(), key=lambda model: f"{model.kind.name}/"):
        query = model.kind.everywhere()
        if path and path.startswith(f"{model.kind.name}/"):
            query = query.resume(Position(None, path))
        elif path and path > f"{model.kind.name}/":
            continue
        for document in services.store.scan(query, BATCH):
            yield model.model_validate(document.data)


def index_batch(services: Services, records: list[Searchable], *, force: bool) -> bool:
    """Returns False if the model could not be had. `force` rewrites entries that look right."""
    entries = {EntryRef(partition=record.partition, id=record.id): record for record in records}
    if force:
        write_entries(services, entries)
    # Also undoes the forced write of any record that has changed since it was read.
    return reconcile(services, entries)


def orphans(services: Services) -> Iterator[EntryRef]:
    """Entries whose records are gone."""
    for partition in services.index.partitions():
        if partition != _MARKER.partition:
            for ids in batches(services.index.ids(partition), BATCH):
                wrong = out_of_line(services, [EntryRef(partition=partition, id=i) for i in ids])
                yield from (ref for ref, record in wrong.items() if record is None)


def rebuild(services: Services, progress: Callable[[int], object] = lambda _: None) -> int:
    """Rewrite every entry now, and drop orphans. Returns the number of records."""
    count, complete = 0, True
    for records in batches(records_after(services), BATCH):
        complete &= index_batch(services, records, force=True)
        count += len(records)
        progress(len(records))
    write_entries(services, dict.fromkeys(orphans(services)))
    mark_built(services, (complete and current_model(services)) or "")
    return count
