"""What a tool needs of any way to sign in."""

from abc import ABC, abstractmethod


class SignInError(Exception):
    """A service gives no token, which no model can mend."""


class Credentials(ABC):
    @abstractmethod
    async def header(self, refused: str | None = None) -> str:
        """The value of `Authorization`. `refused` is one that got a 401, and comes back if there is no other.

        Raises `SignInError`.
        """

    @abstractmethod
    def secrets(self) -> list[str]:
        """What has been sent lately, and so what a service may repeat."""
