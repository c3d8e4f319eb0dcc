"""Keeps passwords out of Aegra's log. It prints REDIS_URL whole when it cannot connect."""

import logging
import re

_PASSWORD = re.compile(r"(://[^\s:/]*:)[^\s/]+(?=@)|([?&]password=)[^\s&'\"]+")


class _Redacting(logging.Formatter):
    def __init__(self, formatter: logging.Formatter) -> None:
        super().__init__()
        self._formatter = formatter

    def format(self, record: logging.LogRecord) -> str:
        return _PASSWORD.sub(r"\1\2***", self._formatter.format(record))


def hide_passwords() -> None:
    for handler in logging.getLogger().handlers:
        handler.setFormatter(_Redacting(handler.formatter or logging.Formatter()))
