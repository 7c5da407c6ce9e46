"""Files from the Hugging Face hub."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hgf.compute.runtime import environment
from hgf.errors import UserError, import_fault


@contextmanager
def fetching(what: str, fix: str) -> Iterator[None]:
    """Send the hub no usage data, and turn a failed download or load into one plain message.

    Args:
        what: What the block loads, as the message should name it.
        fix: What the user can do if it cannot be fetched.
    """
    from huggingface_hub import constants

    before = constants.HF_HUB_DISABLE_TELEMETRY
    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        # Otherwise transformers asks the hub to convert a model that has no safetensors.
        with environment({"DISABLE_SAFETENSORS_CONVERSION": "1"}):
            yield
    except Exception as error:  # The hub, its HTTP client and transformers share no base class.
        if fault := import_fault(error):
            raise fault from error
        reason = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise UserError(f"Cannot load {what}: {reason}\n{fix}") from error
    finally:
        constants.HF_HUB_DISABLE_TELEMETRY = before


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Silence transformers' reports and progress bars while the block runs."""
    from transformers.utils import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)


def hub_revision(name: str) -> str | None:
    """The hub's commit of the downloaded model `name`, or None if `name` is a local folder."""
    from transformers.utils import cached_file

    if Path(name).is_dir():
        return None
    return Path(cached_file(name, "config.json", local_files_only=True)).parent.name
