"""The errors that users see as one line, with no traceback."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class TweetsiftError(Exception):
    """A problem that the user can fix, and that the message explains."""


@contextmanager
def one_line_errors() -> Iterator[None]:
    # A label or a tweet that the locale cannot show is no reason to fail.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        yield
    except TweetsiftError as error:
        sys.exit("error: " + " ".join(str(error).splitlines()))
    except OSError as error:
        sys.exit(
            f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}"
        )
    except KeyboardInterrupt:
        sys.exit(130)
