"""Runs gcp-storage-emulator. Usage: gcs_server.py PORT

`POST /_fault?bucket=B&status=503&n=2` fails that bucket's next two uploads; with `&on=delete`, its deletions.
"""

import sys
from collections import defaultdict
from http import HTTPStatus

from gcp_storage_emulator import server
from gcp_storage_emulator.handlers import objects

faults = defaultdict(list)


def failing(handler, action):
    def handle(request, response, storage):
        if not (waiting := faults[request.params["bucket_name"], action]):
            return handler(request, response, storage)
        _ = request.data  # an unread body would break the connection
        response.status = HTTPStatus(waiting.pop())
        return response.json({"error": {"code": response.status.value, "message": response.status.phrase}})

    return handle


def add_fault(request, response, storage):
    query = {name: values[0] for name, values in request.query.items()}
    faults[query["bucket"], query.get("on", "upload")] = [int(query["status"])] * int(query["n"])


ACTIONS = {objects.insert: "upload", objects.upload_partial: "upload", objects.delete: "delete"}
for _, handlers in server.HANDLERS:
    handlers.update({method: failing(each, ACTIONS[each]) for method, each in handlers.items() if each in ACTIONS})
server.HANDLERS = ((r"^/_fault$", {"POST": add_fault}), *server.HANDLERS)
server.create_server("127.0.0.1", int(sys.argv[1]), in_memory=False).run()
