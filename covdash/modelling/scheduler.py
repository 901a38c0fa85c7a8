"""Which Dask scheduler the operator has chosen, if any, and whether patient data may go to an address."""

import ipaddress
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from covdash.errors import CovdashError

SETTING = "COVDASH_SCHEDULER"
LOCAL = "local"
CERTIFICATES = {
    "tls_ca_file": "COVDASH_TLS_CA",
    "tls_client_cert": "COVDASH_TLS_CERT",
    "tls_client_key": "COVDASH_TLS_KEY",
}
# Strict, so that Dask cannot read a different host in it from the one that is checked here.
ADDRESS = re.compile(
    r"(?P<scheme>tcp|tls)://(?P<host>[\w.-]+|\[[0-9a-fA-F:.]+\]):(?P<port>\d{1,5})", re.ASCII
)

_chosen: ContextVar[str | None] = ContextVar("scheduler", default=None)


class SchedulerError(CovdashError):
    """The cluster cannot be used, or failed."""


@contextmanager
def using_scheduler(address: str) -> Iterator[None]:
    """Within this block, fits run on that Dask scheduler; with "local", on this machine."""
    token = _chosen.set(address if address == LOCAL else checked_address(address))
    try:
        yield
    finally:
        _chosen.reset(token)


def chosen_scheduler() -> str | None:
    address = _chosen.get() or os.environ.get(SETTING) or LOCAL
    return None if address == LOCAL else checked_address(address)


def checked_address(address: str, whose: str = "The scheduler") -> str:
    """Judged from the text alone: no name is looked up and nothing is contacted."""
    parts = ADDRESS.fullmatch(address)
    if parts is None or not 0 < int(parts["port"]) < 65536:
        raise SchedulerError(
            f'{whose} is given as "{address}". That must be tls://HOST:PORT or tcp://127.0.0.1:PORT.'
        )
    if parts["scheme"] == "tcp" and not _is_loopback(parts["host"]):
        raise SchedulerError(
            f"{whose} is at {address}, so patient data could cross the network unencrypted. "
            "Start the cluster with TLS and use its tls:// address, or start it with --host 127.0.0.1."
        )
    return address


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def certificates(address: str) -> dict[str, str | None]:
    """Dask's security settings, all stated, so that none is taken from its own configuration."""
    if not address.startswith("tls://"):
        return dict.fromkeys(CERTIFICATES)
    if lacking := [name for name in CERTIFICATES.values() if not Path(os.environ.get(name, "")).is_file()]:
        raise SchedulerError(
            "A tls:// scheduler needs the certificate of the cluster's authority, and this machine's "
            f"certificate and key. Set {', '.join(lacking)} to the path of an existing file."
        )
    return {field: os.environ[name] for field, name in CERTIFICATES.items()}
