"""What this server is called: by its guests, and in its certificate."""

import socket
import ssl
from contextlib import suppress
from fnmatch import fnmatchcase
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple, NoReturn

import ifaddr
from cryptography import x509

from tinylm_tui.core.errors import UserError

_EVERY_ADDRESS = ("0.0.0.0", "::")


class Certificate(NamedTuple):
    context: ssl.SSLContext
    names: tuple[str, ...]
    """Host names, which may start with "*.", and then addresses."""


def read_certificate(cert: str, key: str | None) -> Certificate:
    """With no `key`, the certificate's file holds that too."""

    def refuse_passphrase() -> NoReturn:
        raise UserError(f"The key in {key or cert} needs a passphrase. Give one that has none.")

    try:
        own = x509.load_pem_x509_certificates(Path(cert).read_bytes())[0]
        Path(key or cert).read_bytes()  # ssl would not say which file it cannot read
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(cert, key, refuse_passphrase)
    except ssl.SSLError:
        raise UserError(
            f"{key or cert} does not hold the private key of the certificate, in PEM form. "
            "Give that with --key."
        ) from None
    except OSError as error:
        raise UserError(f"Cannot read {error.filename}: {error.strerror}.") from None
    except ValueError:
        raise UserError(f"{cert} does not hold a certificate in PEM form.") from None
    names: list[str] = []
    with suppress(x509.ExtensionNotFound):
        others = own.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        names += others.get_values_for_type(x509.DNSName)
        names += map(str, others.get_values_for_type(x509.IPAddress))
    return Certificate(context, tuple(name.lower() for name in names))


def _network_address() -> str | None:
    addresses = (
        ip_address(given.ip)
        for adapter in ifaddr.get_adapters()
        for given in adapter.ips
        if isinstance(given.ip, str)  # the others are IPv6, which nobody wants to type
    )
    return next((str(a) for a in addresses if not (a.is_loopback or a.is_link_local)), None)


def name_for_guests(host: str, certified: tuple[str, ...]) -> str:
    """As it goes in a URL. A phone seldom knows a laptop's name, so an address comes first."""
    if host in _EVERY_ADDRESS:
        whole = (name for name in certified if "*" not in name and name != "localhost")
        host = next(whole, None) or _network_address() or socket.gethostname()
    return f"[{host}]" if ":" in host else host


def is_ours(name: str, host: str, certified: tuple[str, ...]) -> bool:
    """Another site can point a name of its own at this server (DNS rebinding), but no address."""
    with suppress(ValueError):
        return bool(ip_address(name))
    own = socket.gethostname().lower()
    short = own.partition(".")[0]
    names = "localhost", host.lower(), own, short, f"{short}.local", *certified
    return any(fnmatchcase(name.lower().removesuffix("."), known) for known in names)
