"""Errors whose message is written for the user: what went wrong and what to do next."""

import errno


class TastemapError(Exception):
    """Shown as it stands, without a traceback."""


class DataError(TastemapError):
    """The input cannot be used."""


class StoreError(TastemapError):
    """Something stored cannot be read or written."""


class NotFound(StoreError):
    """It was deleted, or never existed."""


class Damaged(StoreError):
    """Its files are not what was written."""


class Rewritten(StoreError):
    """A customer was erased from it after it was opened, so its rows have moved."""


class NewerFormat(StoreError):
    """A later release wrote it."""


class TrainingError(TastemapError):
    """A model could not be fitted."""


class Forbidden(TastemapError):
    """The viewer's role does not allow it."""


class SetupError(TastemapError):
    """The server or a worker cannot start as it was asked to."""


def explain(error: BaseException) -> str:
    """What to tell the user about any error. The cause of an unexpected one belongs in the log."""
    if isinstance(error, TastemapError):
        return str(error)
    if isinstance(error, MemoryError) or type(error).__name__ == "ResourceExhaustedError":  # TensorFlow's
        return "The machine ran out of memory. Close other programs or use less data, then try again."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Free some space or delete old data sets, then try again."
    return f"Something went wrong ({type(error).__name__}). Try again; the server's log has the cause."
