"""The stored format's version check."""

from ..state.thread import SCHEMA_VERSION, Values
from .errors import StorageError


def require_readable(state: Values) -> None:
    version = state.get("schema_version") or SCHEMA_VERSION
    if version > SCHEMA_VERSION:
        raise StorageError(
            f"This thread is in format {version}, from a newer Segue; this one reads up to {SCHEMA_VERSION}. "
            "Upgrade Segue to open it."
        )
