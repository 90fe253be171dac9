"""Markdown notes, as Obsidian, basic-memory and our own export write them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile
from pathlib import PurePosixPath

import yaml

from remember.errors import InvalidArgument, quoted
from remember.transfer.dates import OrderEvidence
from remember.transfer.decoding import TextFile
from remember.transfer.fields import Row, as_tags, as_text, as_title, attempt, memory_record, tidy
from remember.transfer.incoming import MAX_TEXT_CHARACTERS, Incoming, Item, Options, Remark, link
from remember.transfer.portable import Json
from remember.transfer.readers import front_matter
from remember.transfer.readers.rows import dates_in
from remember.transfer.sources import guarded

EXPORTED_ID = "remember_id"
"""Marks a note of our own export, which also has `collection` and `relationships`."""
EXACT_TEXT = "remember_text"
"""Our export's copy of a text whose blanks or line ends a note cannot keep."""

_CODE = re.compile(r"^(```|~~~).*?(?:^\1|\Z)|`[^`\n]+`", re.DOTALL | re.MULTILINE)
_LINK = re.compile(
    r"(?:^[ \t]*[-*] (?P<kind>\w{1,64}) )?\[\[(?P<target>[^\[\]|#\n]{1,500}+)[^\[\]\n]{0,500}\]\]",
    re.MULTILINE,
)
_ATTACHMENT = re.compile(r"\.(png|jpe?g|gif|svg|webp|pdf|mp[34]|wav|canvas)$", re.IGNORECASE)


@dataclass
class _Note:
    path: PurePosixPath
    row: Row
    body: str
    links: list[tuple[str, str]]
    """Each link's kind and target."""
    id: str = ""


def read(files: Sequence[TextFile], options: Options) -> Iterator[Item]:
    notes: list[_Note] = []
    for file in files:
        yield from guarded(file.source.name, _open(file, notes))
    evidence = OrderEvidence()
    for note in notes:
        evidence.add(str(note.path), dates_in(note.row))
    options = replace(options, date_order=options.date_order or evidence.order)
    by_name: dict[str, list[_Note]] = defaultdict(list)
    for note in notes:
        names = _names(note)
        for item in attempt(str(note.path), lambda: _record(note, options)):  # noqa: B023
            if isinstance(item, Incoming):
                note.id = item.record["id"]
                for name in names:
                    by_name[name].append(note)
            yield item
    for note in notes:
        if note.id:
            yield from _links(note, by_name)


def as_body(text: str) -> str:
    """Without blank lines at either end. A first line's indent stays: it may begin a code block."""
    lines = re.sub(r"\r\n?", "\n", unicodedata.normalize("NFC", text)).rstrip().split("\n")
    return "\n".join(dropwhile(lambda line: not line.strip(), lines))


def _open(file: TextFile, notes: list[_Note]) -> Iterator[Remark]:
    name, text = file.source.name, file.read(MAX_TEXT_CHARACTERS + 1)
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InvalidArgument(f"It is over {MAX_TEXT_CHARACTERS:,} characters. Split it.")
    try:
        fields, body = front_matter.split(text)
    except yaml.YAMLError:
        fields, body = {}, text
        yield Remark("note", name, "Its front matter is not valid YAML, and is kept as text.")
    row = Row(fields)
    if row.get(EXPORTED_ID):  # Its links are listed, and its text may only look like one.
        listed = row.take("relationships")
        text = "".join(f"- {each}\n" for each in listed) if isinstance(listed, list) else ""
    found = _LINK.finditer(_CODE.sub("", text))
    links = [(each["kind"] or "links_to", tidy(each["target"].rstrip("\\"))) for each in found]
    notes.append(_Note(file.source.path, row, as_body(body), list(dict.fromkeys(links))))


def _record(note: _Note, options: Options) -> Json:
    row, file_name = note.row, tidy(note.path.stem)
    if identity := row.take(EXPORTED_ID):
        collection = row.take_as(as_text, "collection")
        exact = str(row.take(EXACT_TEXT) or "")
        content = exact if as_body(exact) == note.body else note.body
        return memory_record(
            row, options, identity=identity, content=content, collection=collection
        )
    title = row.take_as(as_title, "title") or file_name
    return memory_record(row, options, title=title, content=note.body or title)


def _names(note: _Note) -> set[str]:
    """All that a link may call it: the end of its path, its title, or an alias."""
    parts = [*note.path.parent.parts, note.path.stem]
    names = ["/".join(parts[start:]) for start in range(len(parts))]
    names += [note.row.get("title"), note.row.get("permalink")]
    names += as_tags(note.row.get("aliases", "alias") or []) or []
    return {_folded(str(name)) for name in names if name}


def _links(note: _Note, by_name: dict[str, list[_Note]]) -> Iterator[Item]:
    where = str(note.path)
    for kind, target in note.links:
        name = _folded(target)
        if candidates := by_name.get(name):
            # A file's name outranks a title; then a neighbour wins, and then the shortest path.
            best = min(
                candidates,
                key=lambda other: (
                    not _folded(str(other.path.with_suffix(""))).endswith(name),
                    other.path.parent != note.path.parent,
                    len(other.path.parts),
                ),
            )
            if best.id != note.id:
                yield link(where, kind, note.id, best.id)
        elif not _ATTACHMENT.search(target):
            reason = f"No note here is called {quoted(target)}, so that link stays as text."
            yield Remark("note", where, reason)


def _folded(name: str) -> str:
    return tidy(name).casefold().removesuffix(".md").lstrip("./")
