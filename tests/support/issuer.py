"""An identity provider on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

_NEW_KEY = {
    "RS256": lambda: rsa.generate_private_key(65537, 2048),
    "ES256": lambda: ec.generate_private_key(ec.SECP256R1()),
    "EdDSA": ed25519.Ed25519PrivateKey.generate,
}


class Issuer:
    def __init__(self):
        self.keys = {}
        self.published = []
        self.discovery = {}
        """What its discovery document says otherwise."""
        self.fetches = 0
        self.is_up = True
        self.rotate("first")

    def rotate(self, kid, algorithm="ES256", publish=True):
        """Later tokens are signed with a new key, which replaces the published ones."""
        self.kid, key = kid, _NEW_KEY[algorithm]()
        self.keys[kid] = key, algorithm
        if publish:
            public = jwt.get_algorithm_by_name(algorithm).to_jwk(key.public_key(), as_dict=True)
            self.published = [public | {"kid": kid}]

    def claims(self, sub="ada", **claims):
        """A claim that is None is left out."""
        claims = {"iss": self.url, "aud": "agents", "sub": sub, "exp": int(time.time()) + 3600, **claims}
        return {name: value for name, value in claims.items() if value is not None}

    def token(self, sub="ada", **claims):
        return jwt.encode(self.claims(sub, **claims), *self.keys[self.kid], headers={"kid": self.kid})

    def __enter__(self):
        issuer = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                issuer.fetches += self.path == "/keys"
                discovery = {"issuer": issuer.url, "jwks_uri": f"{issuer.url}/keys", **issuer.discovery}
                documents = {"/.well-known/openid-configuration": discovery, "/keys": {"keys": issuer.published}}
                self.send_response(200 if issuer.is_up else 503)
                self.end_headers()
                self.wfile.write(json.dumps(documents[self.path]).encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
