"""Real databases for SQL tools, and a proxy that can break the line to one."""

import socket
import sqlite3
from contextlib import closing, suppress
from threading import Thread
from urllib.parse import urlsplit

import psycopg

from support.refund_world import database_url


class TestDatabase:
    __test__ = False

    def __init__(self, dialect, folder, script):
        self.dialect, self.url = dialect, database_url(dialect, folder)
        self.run(script)

    def connect(self):
        if self.dialect == "sqlite":
            return sqlite3.connect(self.url, isolation_level=None)
        return psycopg.connect(self.url, autocommit=True)

    def run(self, script):
        with closing(self.connect()) as connection:
            (connection.executescript if self.dialect == "sqlite" else connection.execute)(script)

    def ask(self, query):
        with closing(self.connect()) as connection:
            return connection.execute(query).fetchall()

    def sessions(self, where="true"):
        """How many connections the tools have to a PostgreSQL database."""
        own = "datname = current_database() AND application_name = 'agentc'"
        return self.ask(f"SELECT count(*) FROM pg_stat_activity WHERE {own} AND {where}")[0][0]


class Proxy:
    """Once a client sends `trigger`, it is passed on, and the line is cut or falls silent in place of the answer."""

    def __init__(self, url, trigger, *, silent=False):
        self._target, self._trigger, self._silent = urlsplit(url), trigger, silent
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = [self._listener]
        self.url = url.replace(f":{self._target.port}/", f":{self._listener.getsockname()[1]}/") + "?sslmode=disable"
        self.triggered = 0
        Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                server = socket.create_connection((self._target.hostname, self._target.port))
                self._sockets += [client, server]
                broken = []
                for forward in (self._requests, self._answers):
                    Thread(target=forward, args=(client, server, broken), daemon=True).start()

    def _requests(self, client, server, broken):
        with suppress(OSError):
            while data := client.recv(65536):
                if self._trigger in data:
                    self.triggered += 1
                    broken.append(True)
                server.sendall(data)
            server.shutdown(socket.SHUT_WR)

    def _answers(self, client, server, broken):
        with suppress(OSError):
            while (data := server.recv(65536)) and not broken:
                client.sendall(data)
            if not (broken and self._silent):
                client.shutdown(socket.SHUT_RDWR)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for each in self._sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()
