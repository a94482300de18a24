"""How a run fails, and how a tool or check talks back to the model.

AgentError                        holds the history and the usage so far
├── InputRefused                  one of the input checks failed, and no model was asked
├── ModelError                    no usable reply came from the provider
│   └── ModelHTTPError            it answered with an error status
├── UnexpectedModelBehavior       the model replied, but the run cannot go on
│   └── RetriesExhausted          it used up a retry budget
├── StepFailed                    a step of a workflow failed, and nothing handled that
├── UsageLimitExceeded            the run reached one of its limits
└── ToolError                     a tool or check is broken

ModelRetry and ToolFailed are raised by tools and checks, and never leave a run.
"""

from agentc_runtime._messages.parts import DO_NOT_REPEAT, ModelMessage
from agentc_runtime._messages.usage import Usage


class AgentError(Exception):
    """A run failed. `messages` can be passed to another run as its history."""

    _ends = ""
    """The id of a run that no `on_error` may keep going, or `*` for all."""
    _is_setup = False
    """Whether a key, an account, an address or a missing price is at fault, so that any other run would fail too."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        # The run fills these in as the error leaves it.
        self.messages: list[ModelMessage] = []
        self.usage = Usage()


class InputRefused(AgentError):
    """One of the agent's `input_checks` failed, so no model was asked. The message is the check's."""


class ModelError(AgentError):
    """No usable reply came from the provider."""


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


class StepFailed(AgentError):
    """A step of a workflow failed. `step` is its id, and `denied` says whether a person refused its call."""

    def __init__(self, message: str, step: str = "", *, denied: bool = False) -> None:
        super().__init__(f"Step '{step}' failed: {message}" if step else message)
        self.message = message
        self.step = step
        self.denied = denied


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


class OutcomeUnknown(Exception):
    """Marks a failure after which the call may have taken effect. Nothing may repeat such a call unasked."""

    def __init__(self, reason: str) -> None:
        # A stored or copied one is rebuilt from its whole message.
        super().__init__(reason if reason.endswith(DO_NOT_REPEAT) else f"{reason} {DO_NOT_REPEAT}")


class Unconfirmed(OutcomeUnknown, ToolFailed):
    """The call went out, and no answer came back that says what became of it."""


class TimedOutMidway(OutcomeUnknown, ModelRetry):
    """It spends a retry like any time-out, but the model is not asked to try again."""


def _setup_error(message: str) -> ModelError:
    error = ModelError(message)
    error._is_setup = True
    return error


def _is_setup_error(error: BaseException | None) -> bool:
    while isinstance(error, ToolError | StepFailed):
        error = error.__cause__
    return isinstance(error, AgentError) and error._is_setup


def _model_error_behind(error: BaseException | None) -> ModelError | None:
    """A sub-agent's reaches its caller as the cause of a `ToolError`."""
    while isinstance(error, ToolError | StepFailed):
        error = error.__cause__
    return error if isinstance(error, ModelError) else None


def _sendable(message: object) -> str:
    """Tools pass on exceptions, and file names with bytes that are not text."""
    return str(message).encode(errors="backslashreplace").decode()
