"""What can end a command early, each with its exit code."""


class CcdcaError(Exception):
    """A failure that one line explains."""

    exit_code = 1


class InputError(CcdcaError):
    """Bad input or settings. The message reads "FILE, PLACE: what is wrong; the remedy"."""

    exit_code = 2


class Stopped(CcdcaError):
    """The run stopped before its end, and the same command resumes it."""

    exit_code = 75  # EX_TEMPFAIL
