"""docs/settings.md"""

from pydantic.fields import FieldInfo

from remember.accounts.preferences import Preferences
from remember.settings import Settings
from remember_functions.reference.markdown import page, table


def settings_page() -> str:
    settings = [
        (f"`REMEMBER_{name.upper()}`", _default(field), field.description or "")
        for name, field in Settings.model_fields.items()
    ]
    preferences = [
        (f"`{category}.{name}`", _default(field), field.description or "")
        for category, values in Preferences()
        for name, field in type(values).model_fields.items()
    ]
    return page(
        "Settings and preferences",
        "## Settings",
        "An operator sets these as environment variables. Lists are separated by commas. The "
        "command line also reads `REMEMBER_URL`, `REMEMBER_KEY` and `REMEMBER_QDRANT_KEY`, for "
        "`--url`, `--key` and `--qdrant-key`.",
        table(("Variable", "Default", "Meaning"), settings),
        "## Preferences",
        "Each user sets these with `remember_set_preference`.",
        table(("Preference", "Default", "Meaning"), preferences),
    )


def _default(field: FieldInfo) -> str:
    if field.default_factory or field.default in (None, "", (), []):
        return ""
    if isinstance(field.default, tuple | list):
        return ", ".join(f"`{each}`" for each in field.default)
    return f"`{str(field.default).lower() if isinstance(field.default, bool) else field.default}`"
