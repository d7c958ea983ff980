"""The package's exceptions and its warning."""

from __future__ import annotations

import contextlib
import errno
import os
import sys
import warnings
from collections.abc import Iterator
from contextvars import ContextVar
from types import FrameType


class Error(ValueError):
    """The arguments or inputs make no job. The message names the cause and the way out."""

    option: str | None = None
    """The argument that is at fault or would help, if there is one."""


# With OSError second, the traceback library that Dask uses cannot unpickle it.
class FileError(OSError, Error):
    """A file cannot be read or written. The message names it, with the line or offset."""


class MissingFileError(FileNotFoundError, FileError):
    """A file or folder does not exist."""

    errno = errno.ENOENT


class ForbiddenFileError(PermissionError, FileError):
    """A file or folder may not be used."""


class UnavailableError(Error):
    """This build or this machine lacks what was asked for. The message says how to get it."""


class InputWarning(UserWarning):
    """The job went on, but something about its input deserves a look."""


# Tracebacks and warnings then name the public place.
for _class in (Error, FileError, MissingFileError, ForbiddenFileError, UnavailableError, InputWarning):
    _class.__module__ = "relief3d"

_collector: ContextVar[list[str] | None] = ContextVar("collector", default=None)


@contextlib.contextmanager
def collected() -> Iterator[list[str]]:
    """Collect this thread's warnings instead of issuing them, which `warnings` cannot do for one thread alone."""
    messages: list[str] = []
    token = _collector.set(messages)
    try:
        yield messages
    finally:
        _collector.reset(token)


def warn(message: str) -> None:
    """Issue an `InputWarning` at the line that called into the package."""
    if (messages := _collector.get()) is not None:
        messages.append(message)
        return
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, InputWarning, stacklevel=level)
