"""Gives a command the tools, on local data or on a deployment."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from remember.accounts.authentication import Bearer, Credential, LocalUser
from remember.accounts.caller import AGENT_SCOPES, Scope
from remember.errors import InvalidArgument, NotFound, Unavailable, from_reply
from remember.logs import configure_logging
from remember.services import Services
from remember.settings import Settings, load_settings
from remember.wiring import connect
from remember_functions.cli.output import note
from remember_functions.declarations.catalog import find_tool
from remember_functions.local.dispatcher import dispatch_due
from remember_functions.local.timer import run_due_jobs
from remember_functions.pipeline.pipeline import Pipeline, Request

Reply = dict[str, Any]


class Session:
    def __init__(self, send: Callable[[str, dict[str, Any]], Reply]) -> None:
        self.send = send
        """Calls a tool, and returns its reply whether or not it succeeded."""

    def call(self, tool: str, **arguments: Any) -> Reply:
        """A successful reply, for the command to show."""
        reply = self.send(tool, {k: value for k, value in arguments.items() if value is not None})
        for warning in reply.get("warnings", ()):
            note(warning)
        if not reply["success"]:
            raise from_reply(reply)
        return reply

    def pages(self, tool: str, items: str, **arguments: Any) -> Iterator[Any]:
        """Every item of a listing."""
        reply = self.call(tool, **arguments)
        yield from reply[items]
        while reply["next_cursor"]:
            reply = self.call(tool, **arguments, cursor=reply["next_cursor"])
            yield from reply[items]


@contextmanager
def open_session(
    url: str | None,
    key: str | None,
    user: str | None = None,
    *,
    scopes: frozenset[Scope] = AGENT_SCOPES,
    project: str | None = None,
) -> Iterator[Session]:
    """`scopes` are those of a local user who gives no key."""
    check_identity(url, key, user)
    if url:
        from remember_functions.http.client import RemoteTools

        with closing(RemoteTools(url, key or "", project)) as remote:
            yield Session(remote.call)
        return
    with local_services() as services:
        credential = credential_of(services.settings, key, user, scopes)
        tools = _LocalTools(services, credential, project)
        try:
            yield Session(tools.call)
        finally:
            tools.finish()


def check_identity(url: str | None, key: str | None, user: str | None) -> None:
    if user is not None and (url or key):
        raise InvalidArgument("`--user` is for local data with no key: a key names its own user.")


def credential_of(
    settings: Settings, key: str | None, user: str | None, scopes: frozenset[Scope] = AGENT_SCOPES
) -> Credential:
    return (
        Bearer(key.strip()) if key else LocalUser(settings.user if user is None else user, scopes)
    )


def local_services(*, serving: bool = False) -> closing[Services]:
    settings = load_settings()
    chose_level = "log_level" in settings.model_fields_set
    configure_logging(settings.log_level if serving or chose_level else "critical")
    return closing(connect(settings, dispatches=serving))


def await_model(services: Services) -> str | None:
    """Waits out a first download, which shows its own progress. Returns why there is no model."""
    try:
        if services.embedder.enabled:
            services.embedder.wait_until_loaded()
    except Unavailable as error:
        return error.message
    return None


class _LocalTools:
    """With no server running, a command does the background work around its own calls."""

    def __init__(self, services: Services, credential: Credential, project: str | None) -> None:
        self._services = services
        self._pipeline = Pipeline(services)
        self._credential = credential
        self._project = project
        self._uses_index = False

    def call(self, tool: str, arguments: dict[str, Any]) -> Reply:
        with suppress(NotFound, Unavailable):  # The call itself reports these.
            if not self._uses_index and find_tool(tool).uses_index:
                self._uses_index = True
                await_model(self._services)
                if self._services.logs_changes:
                    run_due_jobs(self._services, starting=True)
        request = Request(tool, arguments, self._credential, project=self._project)
        return self._pipeline.call(request).body

    def finish(self) -> None:
        with suppress(Unavailable):
            while self._uses_index and self._services.logs_changes and dispatch_due(self._services):
                pass
