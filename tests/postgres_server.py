"""Empty databases on the Postgres that `deploy/local.py` starts."""

import os
from contextlib import contextmanager
from urllib.parse import urlsplit
from uuid import uuid4

import psycopg


@contextmanager
def fresh_database(server=None):
    server = server or os.environ.get("TEAM_POSTGRES_URL")
    if not server:
        raise RuntimeError(
            'TEAM_POSTGRES_URL is not set. Run: eval "$(python deploy/local.py start postgres)"'
        )
    name = f"test_{uuid4().hex}"
    _execute(server, f"CREATE DATABASE {name}")
    try:
        yield urlsplit(server)._replace(path=f"/{name}").geturl()
    finally:
        _execute(server, f"DROP DATABASE {name} WITH (FORCE)")


def _execute(server, statement):
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(statement)
