"""How a tool signs in to its service."""

from dataclasses import dataclass
from typing import TypeAlias

from agentc_compiler.ir.address import Address
from agentc_compiler.ir.templates import Compiled


@dataclass(frozen=True)
class OAuth2:
    token_url: Address
    client_id: Compiled
    client_secret: Compiled
    scopes: tuple[Compiled, ...]

    @property
    def templates(self) -> list[Compiled]:
        address = filter(None, (self.token_url.base, self.token_url.rest))
        return [*address, self.client_id, self.client_secret, *self.scopes]

    @property
    def identity(self) -> object:
        texts = (self.client_id, self.client_secret, *self.scopes)
        return {"oauth2": [self.token_url.source, *(text.source for text in texts)]}


@dataclass(frozen=True)
class Basic:
    user: Compiled
    password: Compiled

    @property
    def templates(self) -> list[Compiled]:
        return [self.user, self.password]

    @property
    def identity(self) -> object:
        return {"basic": [self.user.source, self.password.source]}


Auth: TypeAlias = OAuth2 | Basic
