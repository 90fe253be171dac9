"""Users, their keys, and their sign-ins to the browser."""

from remember.storage.kinds import Kind, Lookup

USERS = Kind("users")

KEYS = Kind("keys")
KEYS_OF_USER = Lookup(KEYS, equal=("user_id",))
KEYS_WITH_SCOPE = Lookup(KEYS, contains="scopes")

SESSIONS = Kind("sessions", expires=True)
SESSIONS_OF_USER = Lookup(SESSIONS, equal=("user_id",))

SIGN_IN_LINKS = Kind("sign_in_links", expires=True)
SIGN_IN_LINKS_OF_USER = Lookup(SIGN_IN_LINKS, equal=("user_id",))
