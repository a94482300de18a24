"""A request that cannot be met."""


class Refusal(Exception):
    """The message is one line for the user."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status
