"""Who a caller is. Aegra then keeps each identity to its own threads and runs."""

import re
from collections.abc import Mapping

from langgraph_sdk import Auth
from pydantic import SecretStr

from ...utils.errors import InvalidSetting
from ..access import is_shown

SHORTEST_TOKEN = 16
_ENTRY = re.compile(rf"([^:]*[^:\s])\s*:\s*([!-~]{{{SHORTEST_TOKEN},}})")


class Tokens:
    """From `USER:TOKEN` pairs, with commas or line breaks between them. A user can have several."""

    def __init__(self, setting: SecretStr | None) -> None:
        text = setting.get_secret_value() if setting else ""
        entries = list(filter(None, map(str.strip, re.split(r"[,\n]", text))))
        if not entries:
            raise InvalidSetting("A team's server needs SEGUE_TOKENS. Set it to USER:TOKEN,USER:TOKEN.")
        self._users: dict[bytes, str] = {}
        for number, entry in enumerate(entries, 1):
            if not (pair := _ENTRY.fullmatch(entry)):
                raise InvalidSetting(
                    f"Entry {number} of SEGUE_TOKENS is not valid. "
                    f"Write USER:TOKEN, with a token of {SHORTEST_TOKEN} or more ASCII characters."
                )
            if self._users.setdefault(pair[2].encode(), pair[1]) != pair[1]:
                raise InvalidSetting(f"Entry {number} of SEGUE_TOKENS has another user's token. Change it.")

    def user_of(self, headers: Mapping[str, str]) -> str:
        for token, user in self._users.items():
            if is_shown(token, headers):
                return user
        raise Auth.exceptions.HTTPException(401, "The token is missing or wrong. Send it as a bearer token.")
