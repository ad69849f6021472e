"""Beyond loopback: behind a proxy, and on an address of a network that the test makes itself."""

import http.client
import json
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

FOLDER = "/lab/kakite"


@pytest.fixture
def proxy():
    """`proxy(client, …)` shows that server under a folder, and refuses large requests."""
    servers = []

    def start(client, passes_host):
        class Forward(BaseHTTPRequestHandler):
            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                if len(body) > 100_000 or not self.path.startswith(FOLDER):
                    return self.send_error(413 if body else 404)
                headers = {k: v for k, v in self.headers.items() if passes_host or k != "Host"}
                inner = http.client.HTTPConnection("127.0.0.1", client.base_url.port)
                inner.request(self.command, self.path.removeprefix(FOLDER), body, headers)
                response = inner.getresponse()
                self.send_response_only(response.status)
                for header in response.getheaders():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(response.read())
                return inner.close()

            do_POST = do_GET

            def log_message(self, *_):
                pass

        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), Forward))
        threading.Thread(target=server.serve_forever).start()
        return f"http://127.0.0.1:{server.server_port}{FOLDER}/"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize("passes_host", [True, False])
def test_the_page_works_under_a_proxy_s_folder(browser, client, proxy, synthetic, passes_host):
    address = proxy(client, passes_host)
    with browser.new_context(locale="en-GB") as context:
        page = context.new_page()
        page.goto(f"{address}candidates")
        page.get_by_label("Token").fill(client.server.access.token)
        page.keyboard.press("Enter")
        page.locator("#text").fill(synthetic.text(3))
        page.wait_for_load_state()  # the script that hears the keys
        page.keyboard.press("Control+Enter")
        page.locator("#result").get_by_role("link", name="author03").click()
        expect(page).to_have_url(f"{address}candidate?name=author03")
        assert [each["path"] for each in context.cookies()] == [FOLDER]
        page.get_by_role("link", name="Add their texts").click()
        page.wait_for_url("**/add?*")
        for size, words in ((2000, "What will be read"), (50_000, "HTTP 413")):
            data = synthetic.text(3, size).encode()
            page.set_input_files("#files", {"name": "a.txt", "mimeType": "", "buffer": data})
            expect(page.locator("#result")).to_contain_text(words)


ADDRESS = "192.0.2.1"
INSIDE = """
import json, re, subprocess, sys, httpx
index, address = sys.argv[1:]
for command in ("link set lo up", f"address add {address}/32 dev lo"):
    subprocess.run(["ip", *command.split()], check=True)
serve = [sys.executable, "-m", "kakite", "serve", index, "--port", "0", "--host", address]
with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
    try:
        link = re.search(r"http://\\S+", server.stderr.readline())[0]
        home = link.split("?")[0]
        with httpx.Client(base_url=home, trust_env=False, timeout=60) as client:
            def status(**headers):
                return client.post("api/query", json={"text": "文"}, headers=headers).status_code
            strangers = [status(), status(Host="localhost")]
            client.get(link)
            owners = [status(Origin=home.rstrip("/")), status(Origin="http://other.test")]
    finally:
        server.terminate()
print(json.dumps([home, strangers, owners]))
"""


def test_on_a_network_only_the_token_lets_in(synthetic_index, monkeypatch):
    apart = ["unshare", "--map-root-user", "--net"]
    tools = shutil.which("unshare") and shutil.which("ip")
    if not tools or subprocess.run([*apart, "true"]).returncode:
        pytest.skip("this system makes no network namespaces")
    monkeypatch.delenv("KAKITE_TOKEN", raising=False)
    command = [*apart, sys.executable, "-c", INSIDE, synthetic_index, ADDRESS]
    home, strangers, owners = json.loads(subprocess.check_output(command, timeout=120))
    assert home.startswith(f"http://{ADDRESS}:")
    assert (strangers, owners) == ([401, 401], [200, 403])
