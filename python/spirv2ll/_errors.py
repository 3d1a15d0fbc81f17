"""An exception for each kind of error in the C API."""


class Error(Exception):
    """Any failure. `word` and `line` place it in the module or the source, and are 0 where they cannot."""

    def __init__(self, message: str, word: int = 0, line: int = 0) -> None:
        super().__init__(message)
        self.word, self.line = word, line


class MalformedError(Error):
    """The module breaks a rule of SPIR-V."""


class UnsupportedError(Error):
    """The module uses something that is not implemented."""


class LimitError(Error):
    """The module is larger than a documented limit."""


class UsageError(Error, ValueError):
    """An option has no meaning."""


class BindingError(Error, TypeError):
    """A parameter is unbound, unknown or given the wrong thing."""


class LaunchError(Error, ValueError):
    """An entry point, a workgroup size, a count or an offset cannot be run."""


class MissingError(Error):
    """The C library or libLLVM is not installed."""


class TrapError(Error):
    """An invocation ended the dispatch."""


class CheckError(Error):
    """The dispatch ran to its end, and its checks found faults."""


BY_KIND: dict[int, type[Error]] = dict(
    enumerate(
        [
            MalformedError,
            UnsupportedError,
            LimitError,
            UsageError,
            BindingError,
            LaunchError,
            MissingError,
            TrapError,
            CheckError,
        ],
        start=2,
    )
)
