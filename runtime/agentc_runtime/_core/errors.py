"""How a run fails, and how a tool or check talks back to the model.

AgentError                        holds the history and the usage so far
├── ModelError                    no usable reply came from the provider
│   └── ModelHTTPError            it answered with an error status
├── UnexpectedModelBehavior       the model replied, but the run cannot go on
│   └── RetriesExhausted          it used up a retry budget
├── UsageLimitExceeded            the run reached one of its limits
└── ToolError                     a tool or check is broken

ModelRetry and ToolFailed are raised by tools and checks, and never leave a run.
"""

from agentc_runtime._core.messages import ModelMessage
from agentc_runtime._core.usage import Usage


class AgentError(Exception):
    """A run failed. `messages` can be passed to another run as its history."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        # The run fills these in as the error leaves it.
        self.messages: list[ModelMessage] = []
        self.usage = Usage()


class ModelError(AgentError):
    """No usable reply came from the provider."""

    _is_setup = False
    """Whether the key, the account or the address is at fault, so that any other request would fail too."""


class ModelHTTPError(ModelError):
    """The provider answered with an error status."""

    # The default lets pickle and copy rebuild the error from its message, before they restore its attributes.
    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status
        self._is_setup = status in (401, 402, 404)


class UnexpectedModelBehavior(AgentError):
    """The model replied, but with nothing that the run can go on from."""


class RetriesExhausted(UnexpectedModelBehavior):
    """The model failed more often than a retry budget allows."""


class UsageLimitExceeded(AgentError):
    """The run reached one of its limits."""


class ToolError(AgentError):
    """A tool or check is broken. What it raised is the `__cause__`."""


class ModelRetry(Exception):
    """Raise this in a tool or check to have the model try again. The model reads the message."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = _sendable(message)


class ToolFailed(Exception):
    """Raise this in a tool to tell the model that the call failed, without spending a retry."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = _sendable(message)


def _setup_error(message: str) -> ModelError:
    error = ModelError(message)
    error._is_setup = True
    return error


def _model_error_behind(error: BaseException | None) -> ModelError | None:
    """A sub-agent's reaches its caller as the cause of a `ToolError`."""
    while isinstance(error, ToolError):
        error = error.__cause__
    return error if isinstance(error, ModelError) else None


def _sendable(message: object) -> str:
    """Tools pass on exceptions, and file names with bytes that are not text."""
    return str(message).encode(errors="backslashreplace").decode()
