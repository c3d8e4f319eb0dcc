"""Model files from the Hugging Face hub, downloaded once into the user's cache."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
from huggingface_hub.utils.tqdm import tqdm

from ..utils.dual import stop_if_cancelled
from ..utils.errors import ModelError

log = logging.getLogger(__name__)


class _Progress(tqdm):
    """Shown for large files only. Each update is also a chance to stop after Ctrl-C."""

    def __init__(self, *args: Any, **options: Any) -> None:
        is_small = (options.get("total") or 0) < 10_000_000
        super().__init__(*args, **{**options, "desc": "", "disable": is_small or None})

    def update(self, n: float | None = 1) -> bool | None:
        stop_if_cancelled()
        return super().update(n)


def cached(repo: str, filename: str) -> Path | None:
    found = try_to_load_from_cache(repo, filename)
    return Path(found) if isinstance(found, str) else None


def size_of(repo: str, filename: str) -> str:
    size = get_hf_file_metadata(hf_hub_url(repo, filename)).size or 0
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def fetch(repo: str, filename: str, announcement: str | Callable[[], str] | None = None) -> Path:
    """The file's path. The hub's client shows progress and publishes a file only once it is whole."""
    if path := cached(repo, filename):
        return path
    try:
        if announcement:
            log.warning(
                announcement() if callable(announcement) else announcement, extra={"progress_follows": True}
            )
        return Path(hf_hub_download(repo, filename, tqdm_class=_Progress))
    except Exception as error:  # The client raises its own errors, its HTTP library's and the system's.
        raise ModelError(
            f"Could not download {filename} of {repo} from huggingface.co ({type(error).__name__}). "
            "Check the name, the connection and the free disk space, then try again."
        ) from error
