"""The exceptions that callers can catch."""


class UnknotError(Exception):
    """Base of every error that unknot raises on purpose."""


class InputError(UnknotError, ValueError):
    """A file, model or option that cannot be used as it is."""

    def __init__(self, cause: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.cause, self.file, self.line = cause, file, line

    def __str__(self) -> str:
        if self.file is None:
            return self.cause if self.line is None else f"line {self.line}: {self.cause}"
        return f"{self.file}: {self.cause}" if self.line is None else f"{self.file}:{self.line}: {self.cause}"


class WrongAnswerError(UnknotError):
    """An answer failed its recheck."""


def quoted(text: object) -> str:
    """A user's text, cut short and escaped, for use in a message."""
    shown = str(text)
    return repr(shown if len(shown) <= 60 else shown[:57] + "...")


def printable(text: str) -> str:
    """A user's text with control characters escaped, so that it cannot drive a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
