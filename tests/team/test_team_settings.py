"""What needs no server: database URLs and tokens."""

import socket
import sys
import traceback

import pytest
from langgraph_sdk import Auth
from pydantic import SecretStr

import segue.utils
from segue import Segue
from segue.server.team.tokens import Tokens
from segue.utils.errors import InvalidSetting, StorageError

FIRST, SECOND = "a" * 16, "b:+/=" * 8


@pytest.mark.parametrize(
    ("url", "kind"),
    [
        ("postgresql://me:hunter2@{}/db", StorageError),
        ("postgresql://{}/db?password=hunter2", StorageError),
        ("postgresql://me:x@hunter2@{}/db", InvalidSetting),
        ("postgresql://me:hunter2/hunter2@{}/db", InvalidSetting),
        ("postgresql://me:hunter2%zz@{}/db", InvalidSetting),
        ("postgresql://me:hunter2@{}/db?nonsense", InvalidSetting),
    ],
)
def test_a_url_that_does_not_work_is_explained_without_its_password(url, kind, caplog):
    with socket.socket() as unanswering:
        unanswering.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unanswering.getsockname()[1]}"
        with (
            pytest.raises(kind, match="SEGUE_DATABASE_URL") as raised,
            Segue(database_url=url.format(address)),
        ):
            pass
    assert "\n" not in str(raised.value)
    assert "hunter2" not in "".join(traceback.format_exception(raised.value)) + caplog.text


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.delitem(sys.modules, "segue.utils.postgres", raising=False)
    monkeypatch.delattr(segue.utils, "postgres", raising=False)
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(StorageError, match=r"\[postgres\]"), Segue(database_url="postgresql:///db"):
        pass


def test_tokens_name_their_users():
    tokens = Tokens(SecretStr(f" ana@example.com : {FIRST},\r\nBo Li:{SECOND}\n"))
    assert tokens.user_of({"authorization": f"bearer {FIRST}"}) == "ana@example.com"
    assert tokens.user_of({"x-api-key": SECOND}) == "Bo Li"
    for headers in ({}, {"authorization": FIRST}, {"x-api-key": FIRST[:-1]}, {"x-api-key": "é"}):
        with pytest.raises(Auth.exceptions.HTTPException):
            tokens.user_of(headers)


@pytest.mark.parametrize("text", [" ,", FIRST, f":{FIRST}", "ana:short", f"ana:{FIRST},bo:{FIRST}"])
def test_unusable_tokens_are_refused_without_being_shown(text):
    with pytest.raises(InvalidSetting, match="SEGUE_TOKENS") as raised:
        Tokens(SecretStr(text))
    assert FIRST not in str(raised.value)
