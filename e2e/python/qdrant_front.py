"""The Qdrant REST routes that Guildhall uses, on loopback, for tests where no server is at hand.

The makers' own request models check each body, and their client's local mode does the work.
Prints its URL, then serves until it is stopped.
"""

import json
import warnings
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError
from qdrant_client import QdrantClient, models

# Local mode warns that it has no payload indexes and that its searches are always exact.
warnings.simplefilter("ignore", UserWarning)
client = QdrantClient(":memory:")


def answer(method: str, path: list[str], body: dict[str, Any]) -> Any:
    match method, path:
        case "GET", ["collections"]:
            return client.get_collections()
        case "PUT", ["collections", name]:
            return client.create_collection(name, models.CreateCollection(**body).vectors)
        case _, ["collections", name, *_] if not client.collection_exists(name):
            raise LookupError(f"Collection `{name}` doesn't exist!")
        case "DELETE", ["collections", name]:
            return client.delete_collection(name)
        case "PUT", ["collections", name, "index"]:
            index = models.CreateFieldIndex(**body)
            return client.create_payload_index(name, index.field_name, index.field_schema)
        case "PUT", ["collections", name, "points"]:
            write = models.PointsList(**body)
            return client.upsert(name, write.points, update_filter=write.update_filter)
        case "POST", ["collections", name, "points"]:
            read = models.PointRequest(**body)
            return client.retrieve(name, read.ids, with_payload=read.with_payload or False)
        case "POST", ["collections", name, "points", "query"]:
            query = models.QueryRequest(**body)
            return client.query_points(
                name,
                query.query,
                using=query.using,
                query_filter=query.filter,
                search_params=query.params,
                limit=query.limit or 10,
                with_payload=query.with_payload or False,
            )
    raise LookupError(f"no route for {method} {path}")


class Front(BaseHTTPRequestHandler):
    def serve(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        try:
            result = answer(self.command, urlsplit(self.path).path.strip("/").split("/"), body)
            status, reply = 200, {"result": result, "status": "ok", "time": 0}
        except (LookupError, ValidationError, ValueError) as error:
            status = 404 if isinstance(error, LookupError) else 400
            reply = {"status": {"error": str(error)}, "time": 0}
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply, default=BaseModel.model_dump).encode())

    do_GET = do_PUT = do_POST = do_DELETE = serve

    def log_message(self, format: str, *args: Any) -> None:
        pass


server = HTTPServer(("127.0.0.1", 0), Front)
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
