"""Turns records into index entries, and writes them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from remember.bookkeeping import EntryRef
from remember.errors import Unavailable
from remember.records import Searchable
from remember.services import Services

if TYPE_CHECKING:
    from remember.storage.index import Vectors


def write_entries(services: Services, changes: Mapping[EntryRef, Searchable | None]) -> bool:
    """Returns False if entries went in without their vectors, and must be written again."""
    removed: dict[str, list[str]] = defaultdict(list)
    kept: dict[str, list[Searchable]] = defaultdict(list)
    for ref, record in changes.items():
        if record:
            kept[ref.partition].append(record)
        else:
            removed[ref.partition].append(ref.id)
    for partition, ids in removed.items():
        services.index.remove(partition, ids)
    return all([_put(services, partition, records) for partition, records in kept.items()])  # noqa: C419


def _put(services: Services, partition: str, records: list[Searchable]) -> bool:
    # Imported here because every commit passes this way, and many functions never index.
    from remember.search.analysis import terms
    from remember.storage.index import Entry, Stamp

    texts = [record.text() for record in records]
    model, vectors = _embedded(services, texts)
    entries = [
        Entry(record.indexed_card(), Stamp(record.version, model), terms(text), rows)
        for record, text, rows in zip(records, texts, vectors, strict=True)
    ]
    services.index.put(partition, entries)
    return bool(model) or not services.embedder.enabled


def _embedded(services: Services, texts: list[str]) -> "tuple[str, Sequence[Vectors | None]]":
    try:
        return services.embedder.identity, services.embedder.documents(texts)
    except Unavailable:
        return "", [None] * len(texts)
