"""Inboxes, and the ways to reach their owners. Only e-mailed links live outside `users/*`."""

from remember.storage.kinds import Kind, Lookup

NOTIFICATIONS = Kind("users/*/notifications", expires=True)
NOTIFICATIONS_BY_TIME = Lookup(NOTIFICATIONS, order="created_at", descending=True)
NOTIFICATIONS_BY_READ = Lookup(NOTIFICATIONS, equal=("read",), order="created_at", descending=True)
INBOX_STATS = Kind("users/*/inbox_stats")
MUTED_THREADS = Kind("users/*/muted_threads")
MUTES_OF_THREAD = Lookup(MUTED_THREADS, equal=("id",), across_parents=True)

CHANNELS = Kind("users/*/channels")

DELIVERIES = Kind("users/*/deliveries", events=("created",), event_fields=("id", "user_id"))
DELIVERIES_BY_DUE = Lookup(DELIVERIES, order="due_at", across_parents=True)
SEND_COUNTS = Kind("users/*/send_counts", expires=True)

EMAIL_LINKS = Kind("email_links", expires=True)
EMAIL_LINKS_OF_USER = Lookup(EMAIL_LINKS, equal=("user_id",))
