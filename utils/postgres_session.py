"""One connection that holds threads' locks and writes their checkpoints."""

from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from psycopg import AsyncConnection
from psycopg.rows import DictRow

from .postgres_setup import SESSION

# So that the server frees the locks of a machine that has vanished in half a minute, not two hours.
_KEEPALIVES = "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"


class Session(AsyncPostgresSaver):
    def __init__(self, connection: AsyncConnection[DictRow]) -> None:
        super().__init__(connection)
        self.connection = connection

    @classmethod
    async def open(cls, conninfo: str) -> "Session":
        connection = await AsyncConnection[DictRow].connect(conninfo, **SESSION)
        await connection.execute(_KEEPALIVES)
        return cls(connection)

    async def try_lock(self, key: int) -> bool:
        async with self._cursor() as cursor:
            await cursor.execute("SELECT pg_try_advisory_lock(%s::bigint) AS taken", [key])
            return (await cursor.fetchall())[0]["taken"]

    async def unlock(self, key: int) -> None:
        async with self._cursor() as cursor:
            await cursor.execute("SELECT pg_advisory_unlock(%s::bigint)", [key])
