"""Errors whose message is written for the user: what went wrong and what to do next."""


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


class NewerFormat(StoreError):
    """A later release wrote it."""


class TrainingError(TastemapError):
    """A model could not be fitted."""
