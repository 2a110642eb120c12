import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

import mekatwin_bridge
from mekatwin_bridge.classpath import fetch
from mekatwin_bridge.runtime import find_java
from mekatwin_jars import JARS


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A web server on loopback, with its `folder`, its `url` and the paths that were `requested`.

    It first gives the statuses in `refusals`, each with a request to wait a minute.
    """
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder, requested, refusals = tmp_path / "served", [], []
    folder.mkdir()

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            if not refusals:
                return super().do_GET()
            self.send_response(refusals.pop(0))
            self.send_header("Retry-After", "60")
            self.end_headers()

        def log_message(self, *_):
            requested.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield SimpleNamespace(
            folder=folder, url=f"http://127.0.0.1:{httpd.server_port}", requested=requested, refusals=refusals
        )
        httpd.shutdown()


@pytest.fixture
def bare_machine(tmp_path, monkeypatch, server):
    """No Java, no jars, an empty cache, and `server` as the source of all downloads.

    Gives the `cache` folder, and the real `java` and `jars`.
    """
    import cjdk
    import jgo.maven

    real = SimpleNamespace(cache=tmp_path / "cache", java=find_java(), jars={jar: fetch(jar) for jar in JARS})
    monkeypatch.setenv("MEKATWIN_CACHE", str(real.cache))
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    for name in ("JAVA_HOME", "MEKATWIN_JARS", "MEKATWIN_DATA"):
        monkeypatch.delenv(name, raising=False)
    maven = partial(jgo.maven.MavenContext, remote_repos={"loopback": server.url})
    monkeypatch.setattr(jgo.maven, "MavenContext", maven)
    index = {"index_url": f"{server.url}/index.json", "os": "linux", "arch": "amd64"}
    monkeypatch.setattr(cjdk, "java_home", partial(cjdk.java_home, **index, _allow_insecure_for_testing=True))
    mekatwin_bridge.close()
    yield real
    mekatwin_bridge.close()
