from typing import Any

from remember.accounts.users import User
from remember.call import Call
from remember.consent.action import Action, Preview
from remember.consent.choices import with_changes


class LoosenConsent(Action[tuple[User, list[str]]], frozen=True):
    scope = "write"
    transient = frozenset({"preferences"})
    preferences: dict[str, Any]

    def payload(self) -> dict[str, Any]:
        """The history keeps this category alone: another may name collections."""
        return {**super().payload(), "consent": self.preferences.get("consent")}

    def check(self, call: Call) -> tuple[User, list[str]]:
        return with_changes(call, self.preferences)

    def preview(self, call: Call, subject: tuple[User, list[str]]) -> Preview:
        details = {"from_now_on": subject[1], "preferences": self.preferences}
        return Preview("Loosen your consent preferences.", details)

    def perform(self, call: Call, subject: tuple[User, list[str]]) -> dict[str, Any]:
        return {"consent": call.put(subject[0]).preferences.consent.model_dump(mode="json")}
