"""The keys that sign in to a service."""

from agentc_compiler.diagnostics import Mistake
from agentc_compiler.spec.codes import INVALID_VALUE
from agentc_compiler.spec.reading.advice import table
from agentc_compiler.spec.reading.sections import Section, key
from agentc_compiler.spec.reading.values import Items, ReadContext, Template, Text
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar


class OAuth2Spec(Section):
    """OAuth 2's client credentials."""

    required = {
        "token_url": '"{{ deps.login_url }}"',
        "client_id": '"{{ deps.client_id }}"',
        "client_secret": '"{{ deps.client_secret }}"',
    }
    habits = table({"url token_endpoint": "token_url", "id": "client_id", "secret": "client_secret"})
    advice = table({"grant_type flow": "remove it: the grant is always client credentials"})

    token_url: Template | None = key("The address that gives tokens: a template over deps.")
    client_id: Template | None = key("The client's id: a template over deps.")
    client_secret: Template | None = key("The client's secret: a template over deps.")
    scopes: Items[Text] | None = key("The permissions to ask for, by the service's names for them.")


class BasicSpec(Section):
    """HTTP's basic sign-in."""

    required = {"user": '"{{ deps.user }}"', "password": '"{{ deps.password }}"'}
    habits = table({"username login name": "user"})

    user: Template | None = key("The user's name: a template over deps.")
    password: Template | None = key("The password: a template over deps.")


class AuthSpec(Section):
    """How to sign in to a service."""

    exclusive = (("oauth2", "basic"),)
    habits = table({"oauth client_credentials": "oauth2"})
    advice = table(
        {
            "token bearer api_key": "remove 'auth', and under 'headers' write "
            "'Authorization: \"Bearer {{ deps.token }}\"'",
            "token_url client_id client_secret scopes": "move it under 'oauth2'",
            "user username password": "move it under 'basic'",
        }
    )

    oauth2: OAuth2Spec | None = key("Signs in with a client id and secret, from which a token is fetched (OAuth 2).")
    basic: BasicSpec | None = key("Signs in with a user and a password.")

    @classmethod
    def prepare(cls, node: Node, reading: ReadContext) -> Mapping:
        if isinstance(node, Scalar) and node.text:  # It may be a token, which the message must not repeat.
            help = f"for a token, {cls.advice['token']}"
            raise Mistake(INVALID_VALUE, node.span.masked(), "'auth' takes 'oauth2' or 'basic'", help)
        return super().prepare(node, reading)

    @property
    def texts(self) -> list[str]:
        """Every value, as it is written."""
        oauth2, basic = self.oauth2, self.basic
        values = [oauth2.token_url, oauth2.client_id, oauth2.client_secret, *(oauth2.scopes or ())] if oauth2 else []
        return [value.text for value in [*values, *((basic.user, basic.password) if basic else ())] if value]
