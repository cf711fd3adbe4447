"""What can end a command early, each with its exit code."""

import errno
import os


class CcdcaError(Exception):
    """A failure that one line explains."""

    exit_code = 1


class InputError(CcdcaError):
    """Bad input or settings. The message reads "FILE, PLACE: what is wrong; the remedy"."""

    exit_code = 2


class Stopped(CcdcaError):
    """The run stopped before its end, and the same command resumes it."""

    exit_code = 75  # EX_TEMPFAIL


def describe(error: BaseException) -> str | None:
    """One line for a failure that users can act on; None for a fault of ours, which needs its traceback."""
    if isinstance(error, CcdcaError):
        return " ".join(str(error).splitlines())
    if isinstance(error, MemoryError):
        return "out of memory; use fewer threads or ranks on this node, and run the same command again"
    if isinstance(error, OSError) and error.errno:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        remedy = (
            "free some space, and the same command resumes" if full else "check the path and its permissions"
        )
        return f"{error.filename or 'a file'}: {os.strerror(error.errno)}; {remedy}"
    return None


def exit_code(error: BaseException) -> int:
    return error.exit_code if isinstance(error, CcdcaError) else CcdcaError.exit_code
