#!/usr/bin/python3
"""usage: client.py STATE_FOLDER REQUEST COMMAND...

Submits a command to the daemon, waits for it, and exits with its status. First generate the messages:
  protoc -I PREFIX/share/tessera --python_out=. tessera.proto
"""
import os
import socket
import struct
import sys
from typing import Any

import tessera_pb2 as pb


class Client:
    def __init__(self, state_folder: str) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        # A socket's address holds only 107 bytes, so it is reached through the open folder.
        folder = os.open(state_folder, os.O_PATH)
        self.socket.connect(f"/proc/self/fd/{folder}/socket")
        os.close(folder)

    def read(self, count: int) -> bytes:
        data = self.socket.recv(count, socket.MSG_WAITALL) if count else b""
        if len(data) < count:
            raise ConnectionError("the daemon hung up")
        return data

    def call(self, **action: Any) -> Any:
        """Sends one request and returns its reply. Each is a frame: a big-endian length, then the message."""
        request = pb.Request(**action).SerializeToString()
        self.socket.sendall(struct.pack(">I", len(request)) + request)
        (length,) = struct.unpack(">I", self.read(4))
        reply = pb.Reply.FromString(self.read(length))
        if reply.HasField("failure"):
            print(reply.failure.message, file=sys.stderr)
            sys.exit(reply.failure.status)
        return reply


def main(state_folder: str, request: str, *command: str) -> int:
    client = Client(state_folder)
    launch = pb.Launch(command=map(os.fsencode, command), directory=os.getcwdb(), output=b"client-%j.out",
                       environment=[b"=".join(pair) for pair in os.environb.items()])
    number = client.call(submit=pb.Submit(name="client", steps=[pb.Step(request=request, launch=launch)])).submitted.id
    (job,) = client.call(wait=pb.Wait(job=str(number))).jobs.jobs
    print(f"job {job.id} {job.state} on {job.nodes}")
    return int(job.exit_status) if job.HasField("exit_status") else 1


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    sys.exit(main(*sys.argv[1:]))
