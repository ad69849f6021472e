import pytest

import kakite
from kakite.web.server import Server, token_for

TOKEN = "a-token-for-the-tests"
REMOVAL = {"authors": ["author00"]}


@pytest.mark.parametrize(
    "host", ["other.test", "localhost.other.test", "127.0.0.1.other.test:80", "[", ""]
)
def test_another_host_is_refused(client, host):
    for path in ("/", "/api/authors", "/static/page.js"):
        response = client.get(path, headers={"Host": host})
        assert response.status_code == 403
        assert "author00" not in response.text


@pytest.mark.parametrize("host", ["localhost:9000", "LOCALHOST", "127.0.0.1:1", "[::1]:8000"])
def test_loopback_is_served_under_any_port_as_through_a_tunnel(client, host):
    assert client.get("/api/info", headers={"Host": host}).status_code == 200


def test_another_site_can_neither_read_nor_change(serve, own_index):
    client = serve(own_index)
    foreign = [{"Origin": each} for each in ("http://other.test", "null", "http://127.0.0.1:1")]
    foreign += [{"Sec-Fetch-Site": each} for each in ("cross-site", "same-site")]
    for headers in foreign:
        assert client.get("/api/authors", headers=headers).status_code == 403
        assert client.post("/api/remove", json=REMOVAL, headers=headers).status_code == 403
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert client.get("/", headers=link).status_code == 200
    assert client.post("/api/remove", json=REMOVAL, headers=link).status_code == 403
    assert client.get("/api/info").json()["candidates"] == 12
    own = {"Origin": str(client.base_url).rstrip("/"), "Sec-Fetch-Site": "same-origin"}
    assert client.post("/api/remove", json=REMOVAL, headers=own).status_code == 204
    assert client.get("/api/info").json()["candidates"] == 11


def test_a_token_is_needed_everywhere_once_there_is_one(serve, synthetic_index):
    client = serve(synthetic_index, token=TOKEN)
    for path in ("/", "/?token=違う", "/api/info", "/openapi.json", f"/api/info?token={TOKEN}"):
        assert client.get(path).status_code == 401
    for sent, status in ((f"Bearer {TOKEN}", 200), (f"Bearer {TOKEN}x", 401), (TOKEN, 401)):
        assert client.get("/api/info", headers={"Authorization": sent}).status_code == status
    welcome = client.get(f"/?token={TOKEN}")
    assert welcome.headers["location"] == "/"
    assert "HttpOnly" in welcome.headers["set-cookie"]
    assert client.get("/api/info").status_code == 200
    assert client.get("/api/info", headers={"Origin": "http://other.test"}).status_code == 403


def test_only_loopback_goes_without_a_token():
    assert [token_for(host, None) for host in ("127.0.0.1", "::1", "localhost")] == [None] * 3
    tokens = {token_for(host, None) for host in ("0.0.0.0", "::", "", "192.0.2.1", "lab.test")}
    assert len(tokens) == 5
    assert all(token_for("0.0.0.0", token) == token for token in tokens)
    for weak in ("", "short", "sixteen letters; or more"):
        with pytest.raises(kakite.Error, match="at least 16"):
            token_for("0.0.0.0", weak)


def test_a_large_request_is_refused_whether_or_not_it_tells_its_size(serve, own_index):
    client = serve(own_index, largest=10_000)
    text = "文章。".encode() * 2000
    told = client.build_request("POST", "/api/upload", files={"files": ("a_b.txt", text)})
    kind = {"Content-Type": told.headers["Content-Type"]}
    pieces = [b'{"text": "', text, b'"}']
    for response in (
        client.post("/api/upload", content=told.read(), headers=kind),
        client.post("/api/upload", content=iter([told.read()]), headers=kind),
        client.post(
            "/api/query", content=iter(pieces), headers={"Content-Type": "application/json"}
        ),
    ):
        assert response.status_code == 413
        assert "--max-upload" in response.json()["error"]
    assert client.get("/api/info").json()["candidates"] == 12


@pytest.mark.parametrize("path", ["/", "/docs", "/api/info", "/static/page.js", "/nowhere"])
def test_every_response_forbids_foreign_and_inline_scripts(client, path):
    policy = client.get(path).headers["content-security-policy"].split("; ")
    assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} <= set(policy)


def test_a_port_in_use_is_an_error(client, synthetic_index):
    with pytest.raises(kakite.Error, match="another --port"):
        Server(synthetic_index, port=client.base_url.port)


def test_a_folder_of_other_things_is_refused_at_once(cli, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    result = cli("serve", tmp_path, "--port", 0)
    assert result.code == 2
    assert "is not an index" in result.err
