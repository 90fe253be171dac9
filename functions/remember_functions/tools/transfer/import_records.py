from dataclasses import replace
from typing import Any

from remember.accounts.users import User, ensure_user
from remember.call import Call
from remember.inputs import Input, Name, UserId, check_size
from remember.transfer.portable import Limits, Outcome
from remember.transfer.server_side.index_notes import clear_note_once_indexed
from remember.transfer.server_side.receiving import Receiver
from remember.unit import run_unit
from remember_functions.declarations.tool import WriteReply, tool


class Arguments(Input):
    records: list[dict[str, Any]] = []
    """Lines of an export, in order. Send none to learn the limits."""
    collection: Name | None = None
    """Takes every memory, whatever its record says. It is created if need be."""
    exported_by: UserId | None = None
    """The user in the export's first line. If that is you, free ids are kept."""
    user: UserId | None = None
    """Whose memories these become. It needs the `admin` scope."""
    dry_run: bool = False
    """Report what would happen, and store nothing."""


class Result(WriteReply):
    results: list[Outcome]
    """One for each record."""
    limits: Limits


@tool("write")
def import_records(call: Call, args: Arguments) -> Result:
    """Store a batch of an import, privately. Sending a record again adds nothing."""
    check_size("records", len(args.records), call.settings.max_batch, "items")
    caller = call.caller
    if args.user:
        caller.require("admin")
        user = call.get(User, args.user) or User(id=args.user, created_at=call.now)
        caller = replace(caller, user=user)

    def receive(unit: Call) -> list[Outcome]:
        ensure_user(unit, unit.user_id)
        receiver = Receiver(
            unit, collection=args.collection, exported_by=args.exported_by, dry_run=args.dry_run
        )
        results = receiver.receive(args.records)
        clear_note_once_indexed(unit)
        for warning in unit.warnings:
            call.warn(warning)
        return results

    if args.dry_run or not args.records:
        results = receive(Call(call.services, caller))  # A unit that is never committed.
    elif args.user:
        results, theirs = run_unit(lambda: Call(call.services, caller), receive)
        call.indexed = theirs.indexed
    else:
        results = receive(call)
    return Result(results=results, limits=Limits(**dict(call.settings)))
