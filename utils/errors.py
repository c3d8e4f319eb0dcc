"""Errors that Segue raises on purpose. Each message is one line that names the cause and the fix."""


class SegueError(Exception):
    """The base of every error that Segue raises on purpose."""


class InvalidInput(SegueError, ValueError):
    """A message, argument or file that Segue cannot accept."""


class InvalidSetting(InvalidInput):
    """A setting with a value that Segue cannot use."""


class ThreadNotFound(SegueError, LookupError):
    """No thread has this id, handle or name."""


class ThreadBusy(SegueError):
    """Another writer holds the thread."""


class StorageError(SegueError):
    """The database cannot be read or written."""


class SourceError(SegueError):
    """A source cannot be searched or read."""


class ModelError(SegueError):
    """A model cannot be loaded, reached or made to answer."""


class UnusableReply(ModelError):
    """The model answered, but with nothing, a refusal, or data that doesn't fit the schema."""


class ContextOverflow(ModelError):
    """The prompt does not fit the model's context window."""
