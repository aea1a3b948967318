"""A room with --web, a certificate for it, and a network link that can be cut."""

import datetime
import re
import select
import socket
import threading
from contextlib import suppress

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.room.harness import Server


class WebServer(Server):
    def __init__(self, folder, *arguments, **settings):
        super().__init__(folder, "--web", "--web-port", "0", *arguments, **settings)
        self.url, port = re.search(r"(https?://\S+:(\d+))", self.banner).groups()
        self.web_port = int(port)


def make_certificate(folder, name="room.example", passphrase=None):
    key, today = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    subject, day = x509.Name.from_rfc4514_string(f"CN={name}"), datetime.timedelta(1)
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), 1, today - day, today + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(name)]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, lock = serialization.Encoding.PEM, serialization.NoEncryption()
    if passphrase:
        lock = serialization.BestAvailableEncryption(passphrase)
    paths = folder / f"{name}.pem", folder / f"{name}.key"
    paths[0].write_bytes(certificate.public_bytes(pem))
    paths[1].write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, lock))
    return paths


class Relay:
    """Passes connections on to a port of this computer."""

    def __init__(self, port):
        self._port, self._ends, self._silent = port, [], set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.is_up = True
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                threading.Thread(target=self._carry, args=[near], daemon=True).start()

    def _carry(self, near):
        with suppress(OSError), near, socket.create_connection(("127.0.0.1", self._port)) as far:
            self._ends.append(near)
            while self.is_up:
                (source, *_), *_ = select.select([near, far], [], [])
                if not (data := source.recv(1 << 16)):
                    return
                if near not in self._silent:
                    (far if source is near else near).sendall(data)

    def cut(self):
        """Until `is_up` is set again."""
        self.is_up = False
        for end in self._ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def silence(self):
        """The connections so far carry nothing more, and neither end is told."""
        self._silent.update(self._ends)

    def close(self):
        self.cut()
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
