"""What `segue serve` hands to the modules that the server imports by name."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext

from ..nodes.services import Services
from ..utils.settings import Settings, load_settings

WhileServing = Callable[[], AbstractContextManager[object]]

_services: Services | None = None
_while_serving: WhileServing = nullcontext


def configure(settings: Settings, while_serving: WhileServing) -> None:
    global _services, _while_serving
    _services, _while_serving = Services.create(settings, confined=True), while_serving


def services() -> Services:
    """Under plain `langgraph dev`, nothing was configured and the environment decides."""
    global _services
    _services = _services or Services.create(load_settings(), confined=True)
    return _services


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    with _while_serving():
        yield
