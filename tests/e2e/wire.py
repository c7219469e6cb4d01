"""Speaks the daemon's protocol frame by frame, for what no command would send or could send fast enough."""
import random
import socket
import struct
import subprocess
import sys
import tempfile
import time

from harness import SOURCE

with tempfile.TemporaryDirectory() as generated:
    subprocess.run(["protoc", f"--python_out={generated}", "tessera.proto"], cwd=SOURCE / "control/protocol",
                   check=True)
    sys.path.insert(0, generated)
    import tessera_pb2 as pb
    sys.path.remove(generated)


def frame(request):
    body = request.SerializeToString()
    return struct.pack(">I", len(body)) + body


def submission(*command, name="", directory="/", **step):
    launch = pb.Launch(command=[word.encode() for word in command or ["true"]], directory=str(directory).encode())
    return pb.Submit(name=name, steps=[pb.Step(launch=launch, **step)])


class Wire:
    def __init__(self, site):
        self.socket = socket.socket(socket.AF_UNIX)
        try:
            self.socket.connect(str(site.state / "socket"))
        except OSError:
            self.socket.close()
            raise
        self.socket.settimeout(60)
        self.replies = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.replies.close()
        self.socket.close()

    def send(self, **request):
        self.socket.sendall(frame(pb.Request(**request)))

    def body(self):
        return self.exactly(struct.unpack(">I", self.exactly(4))[0])

    def receive(self):
        return pb.Reply.FromString(self.body())

    def call(self, **request):
        self.send(**request)
        return self.receive()

    def exactly(self, count):
        if len(data := self.replies.read(count)) < count:
            raise ConnectionResetError
        return data


def insist(site, **request):
    """Asks until some daemon answers, as the commands do."""
    token = random.getrandbits(64)
    for tries in range(20000):
        try:
            with Wire(site) as wire:
                return wire.call(token=token, retry=tries > 0, **request)
        except OSError:
            time.sleep(0.005)
    raise TimeoutError("no daemon answered")
