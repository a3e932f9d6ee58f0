"""A stand-in for OSV's API on loopback, which pages, limits and fails as the real one does."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ECOSYSTEMS = {"npm", "PyPI", "Go", "Maven", "RubyGems", "NuGet", "Packagist"}
MAX_QUERIES = 1000


class OsvServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reset()

    def reset(self):
        self.records = {}
        # The ids for each name and version.
        self.affected = {}
        self.page_size = 100
        # What to do with the next requests: a status, a body, "drop", or None to answer.
        self.script = []
        self.batches = []
        self.requests = []

    def add(self, record, name, version):
        self.records[record["id"]] = record
        self.affected.setdefault((name, version), []).append(record["id"])

    @property
    def queries(self):
        return [query for batch in self.batches for query in batch]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def result(self, query):
        package = query["package"]
        name = package.get("name") or package["purl"].rpartition("/")[2]
        ids = self.affected.get((name, query["version"]), [])
        # The first page of a long answer is empty, which doesn't mean clean.
        if len(ids) > self.page_size and "page_token" not in query:
            return {"next_page_token": "0"}
        start = int(query.get("page_token", 0))
        end = start + self.page_size
        vulns = [
            {"id": each, "modified": self.records[each]["modified"]} for each in ids[start:end]
        ]
        return ({"vulns": vulns} if vulns else {}) | (
            {"next_page_token": str(end)} if end < len(ids) else {}
        )


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        if not self.misbehaves():
            record = self.server.records.get(self.path.removeprefix("/v1/vulns/"))
            self.reply(200 if record else 404, json.dumps(record))

    def do_POST(self):
        queries = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["queries"]
        if self.misbehaves():
            return
        self.server.batches.append(queries)
        packages = [query["package"] for query in queries]
        is_valid = all("purl" in each or each["ecosystem"] in ECOSYSTEMS for each in packages)
        if self.path != "/v1/querybatch" or len(queries) > MAX_QUERIES or not is_valid:
            self.reply(400, "{}")
        else:
            self.reply(200, json.dumps({"results": list(map(self.server.result, queries))}))

    def misbehaves(self):
        self.server.requests.append(self.path)
        step = self.server.script.pop(0) if self.server.script else None
        if step not in (None, "drop"):
            self.reply(*((step, "{}") if isinstance(step, int) else (200, step)))
        return step is not None

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(body.encode())
