"""Whom the playground answers, and what it writes."""

import socket
from codecs import BOM_UTF8

import httpx
import pytest

SPEC = "model: openai-chat:stub\n"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    (root / "specs").mkdir()
    (root / "elsewhere").mkdir()
    (root / "elsewhere/private.yaml").write_text("private")
    (root / "specs/_file.yaml").symlink_to(root / "elsewhere/private.yaml")
    (root / "specs/_folder").symlink_to(root / "elsewhere")
    (root / "specs/_dangling.yaml").symlink_to(root / "elsewhere/new.yaml")
    return root


@pytest.fixture(scope="module")
def client(start_playground, root):
    with start_playground(root) as playground:
        yield playground.client


def read(client, path):
    return client.get("/file", params={"path": path})


def write(client, path, text, version=None, **options):
    return client.put("/file", json={"path": path, "text": text, "version": version}, **options)


def test_it_is_on_loopback_and_the_page_has_a_strict_policy(client):
    page = httpx.get(client.base_url.join("/"))
    policy = page.headers["content-security-policy"]
    assert (client.base_url.host, page.status_code) == ("127.0.0.1", 200)
    assert "default-src 'none'; script-src 'self';" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert client.headers["authorization"].split()[1] not in page.text


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"authorization": ""}, 401),
        ({"authorization": "Bearer guess"}, 401),
        ({"authorization": "Bearer é".encode()}, 401),
        ({"host": "other.example"}, 403),
        ({"host": "127.0.0.1:1"}, 403),
        ({"origin": "https://other.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_strangers_are_refused(client, root, headers, status):
    assert client.get("/project", headers=headers).status_code == status
    assert write(client, "specs/planted.yaml", SPEC, headers=headers).status_code == status
    assert not (root / "specs/planted.yaml").exists()


def test_the_page_itself_is_refused_under_another_host(client):
    assert httpx.get(client.base_url.join("/"), headers={"host": "other.example"}).status_code == 403
    own = f"localhost:{client.base_url.port}"
    assert client.get("/project", headers={"host": own, "origin": f"http://{own}"}).status_code == 200


@pytest.mark.parametrize(
    "path",
    [
        "elsewhere/private.yaml",
        "specs/../elsewhere/private.yaml",
        "specs/..\\elsewhere\\private.yaml",
        "{root}/elsewhere/private.yaml",
        "specs/_file.yaml",
        "specs/_folder/private.yaml",
        "specs/_folder/new.yaml",
        "specs/_dangling.yaml",
        "specs-other/new.yaml",
        "specs/.hidden.yaml",
        "specs/code.py",
        "specs/a\0.yaml",
        "specs",
        "",
    ],
)
def test_nothing_outside_the_specs_is_read_or_written(client, root, path):
    path = path.format(root=root)
    assert read(client, path).status_code == write(client, path, "changed").status_code == 403
    assert client.post("/copy", json={"path": path, "text": "changed"}).status_code == 403
    assert client.post("/analysis", json={"drafts": {path: "changed"}}).status_code == 403
    assert {file.name: file.read_text() for file in (root / "elsewhere").iterdir()} == {"private.yaml": "private"}
    assert path not in [file["path"] for file in client.get("/project").json()["files"]]


def test_a_save_keeps_the_bom_the_line_endings_and_the_mode(client, root):
    file = root / "specs/_shared.yaml"
    file.write_bytes(BOM_UTF8 + "# 日本語\r\ntypes: {}\r\n".encode())
    file.chmod(0o640)
    opened = read(client, "specs/_shared.yaml").json()
    assert opened["text"] == "# 日本語\ntypes: {}\n"
    saved = write(client, "specs/_shared.yaml", opened["text"] + "# more\n", opened["version"]).json()
    assert file.read_bytes() == BOM_UTF8 + "# 日本語\r\ntypes: {}\r\n# more\r\n".encode()
    assert file.stat().st_mode & 0o777 == 0o640
    assert saved["version"] == read(client, "specs/_shared.yaml").json()["version"]
    assert not list(file.parent.glob(".*"))


def test_an_edit_made_elsewhere_is_never_overwritten(client, root):
    version = write(client, "specs/both.yaml", SPEC).json()["version"]
    (root / "specs/both.yaml").write_text("theirs")
    refused = write(client, "specs/both.yaml", "mine", version)
    assert refused.status_code == 409 and "changed elsewhere" in refused.json()["message"]
    assert write(client, "specs/both.yaml", "mine").status_code == 409
    copies = [client.post("/copy", json={"path": "specs/both.yaml", "text": text}).json()["path"] for text in "ab"]
    assert [(root / path).read_text() for path in ["specs/both.yaml", *copies]] == ["theirs", "a", "b"]


def test_bad_input_is_refused_in_a_line(client, root):
    (root / "specs/_latin.yaml").write_bytes("# é".encode("latin-1"))
    assert "not saved as UTF-8" in read(client, "specs/_latin.yaml").json()["message"]
    assert write(client, "specs/large.yaml", "x" * 1_000_001).status_code == 413
    assert client.post("/analysis", json={"drafts": {"specs/large.yaml": "x" * 1_000_001}}).status_code == 413
    assert client.put("/file", content=iter([b"{}"])).status_code == 413
    assert write(client, f"specs/{'x' * 300}.yaml", SPEC).status_code == 400
    for body in (b"{", b"[]", b'{"path": 1}', b'{"path": "specs/a.yaml", "text": "\\ud800"}'):
        assert client.put("/file", content=body).json()["message"].startswith("The request is malformed")


def test_a_port_in_use_is_named(scratch):
    scratch.spec("example", SPEC)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = scratch.agentc("dev", "--no-browser", "--port", str(taken.getsockname()[1]))
    assert result.exit_code == 1 and "Cannot use port" in result.stderr
