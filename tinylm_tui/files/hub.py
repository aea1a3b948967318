"""Files on Hugging Face, and its cache. The library is slow to import, so only the network does."""

import logging
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tinylm_tui.core.errors import UserError
from tinylm_tui.files import access

_GATED = (
    '"{name}" is a gated model. Accept its terms at huggingface.co/{name} and put your access '
    "token in HF_TOKEN, or choose an open one, such as openai-community/gpt2."
)
_NO_MODEL = (
    'huggingface.co has no public model "{name}". Check the name, or if the model is private, '
    "put your access token in HF_TOKEN."
)
_UNREACHABLE = (
    'Cannot fetch "{name}" from huggingface.co ({kind}). '
    "Check the name and the network, or give the path of a copy."
)


class _StoppedError(BaseException):
    """Carries whatever a progress callback raised past the library's retries, and ours."""


def is_name(typed: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", typed))


def cached_folder(name: str) -> Path | None:
    """The latest snapshot in the cache, which may lack files."""
    from huggingface_hub import constants

    repository = Path(constants.HF_HUB_CACHE, "--".join(["models", *name.split("/")]))
    try:
        return repository / "snapshots" / (repository / "refs" / "main").read_text().strip()
    except (OSError, ValueError):
        return None


def _is_no_such_file(error: Exception) -> bool:
    """A mirror may answer with a bare 404, which the library does not take for a missing file."""
    from huggingface_hub import errors

    is_bare = type(error) is errors.HfHubHTTPError and error.response.status_code == 404
    return is_bare or isinstance(error, errors.RemoteEntryNotFoundError)


@contextmanager
def _online(name: str) -> Iterator[None]:
    """Turns trouble into a clear error. A file that the model does not have is no trouble."""
    if access.is_locked():
        raise UserError("Guests cannot download models to this server.")
    from huggingface_hub import constants, errors

    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", module="huggingface_hub")
    # Plain HTTP in small chunks reports often, and from this thread, so it can be cancelled.
    usual = constants.HF_HUB_DISABLE_XET, constants.DOWNLOAD_CHUNK_SIZE
    constants.HF_HUB_DISABLE_XET, constants.DOWNLOAD_CHUNK_SIZE = True, 1 << 18
    try:
        yield
    except _StoppedError as stopped:
        raise stopped.args[0] from None
    except Exception as error:  # the hub and its HTTP client raise many unrelated kinds
        if _is_no_such_file(error):
            return
        if isinstance(error, OSError) and error.errno:
            raise UserError(f"Cannot download {name}: {error.strerror}.") from error
        # The first kind that fits decides: it is a case of the second.
        messages = {errors.GatedRepoError: _GATED, errors.RepositoryNotFoundError: _NO_MODEL}
        message = next((m for kind, m in messages.items() if isinstance(error, kind)), _UNREACHABLE)
        raise UserError(message.format(name=name, kind=type(error).__name__)) from error
    finally:
        constants.HF_HUB_DISABLE_XET, constants.DOWNLOAD_CHUNK_SIZE = usual


def size(name: str, file: str) -> int | None:
    """In bytes, or None if the model has no such file."""
    with _online(name):
        from huggingface_hub import get_hf_file_metadata, hf_hub_url

        return get_hf_file_metadata(hf_hub_url(name, file)).size or 0
    return None


def download(name: str, file: str, arrived: Callable[[int], None] | None = None) -> str | None:
    """Its path in the cache, or None if there is none. `arrived` hears of each chunk's bytes."""
    with _online(name):
        from huggingface_hub import hf_hub_download
        from tqdm import tqdm  # type: ignore[import-untyped]

        class Bar(tqdm):  # type: ignore[misc]
            def __init__(self, **settings: Any) -> None:
                super().__init__(disable=True)

            def update(self, count: int = 1) -> None:
                try:
                    if arrived:
                        arrived(count)
                except Exception as error:
                    raise _StoppedError(error) from None

        return str(hf_hub_download(name, file, tqdm_class=Bar))
    return None
