"""A real Dask scheduler and workers, each a process that listens on loopback alone."""

import datetime
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.browser.serving import ROOT, free_port

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
SPILL_EVERYTHING = {
    "DASK_DISTRIBUTED__WORKER__MEMORY__TARGET": "0.000000001",
    "DASK_DISTRIBUTED__WORKER__MEMORY__SPILL_COMPRESSION": "False",
}


def make_certificate(folder):
    """One that is its own authority. Returns the settings that name it."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=covdash test"), datetime.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(
            name, name, key.public_key(), x509.random_serial_number(), now - day, now + day
        )
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        .sign(key, hashes.SHA256())
    )
    pem, public, private = serialization.Encoding.PEM, folder / "cluster.pem", folder / "cluster.key"
    public.write_bytes(certificate.public_bytes(pem))
    private.write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return {"COVDASH_TLS_CA": str(public), "COVDASH_TLS_CERT": str(public), "COVDASH_TLS_KEY": str(private)}


@dataclass
class Cluster:
    address: str
    folder: Path
    settings: dict
    scheduler: subprocess.Popen
    workers: list

    def client(self):
        from distributed import Client, Security

        files = zip(
            ("tls_ca_file", "tls_client_cert", "tls_client_key"), self.settings.values(), strict=False
        )
        security = Security(require_encryption=bool(self.settings), **dict(files))
        return Client(self.address, security=security, set_as_default=False, timeout=120)

    def written(self, part):
        """Everything in the "log", or in the workers' "disk"."""
        return b"".join(path.read_bytes() for path in self.folder.glob(f"{part}/**/*") if path.is_file())


@contextmanager
def cluster(folder, *, workers, tls):
    address = f"{'tls' if tls else 'tcp'}://127.0.0.1:{(port := free_port())}"
    settings = make_certificate(folder) if tls else {}
    files = zip(("--tls-ca-file", "--tls-cert", "--tls-key"), settings.values(), strict=False)
    options, started = [*LOOPBACK, *(word for pair in files for word in pair)], []
    (folder / "log").mkdir()

    def start(*words):
        with (folder / "log" / str(len(started))).open("wb") as log:
            command = [sys.executable, "-m", "dask", *words, *options]
            env = os.environ | SPILL_EVERYTHING | {"PYTHONPATH": str(ROOT)}
            started.append(subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log))
        return started[-1]

    worker = ("worker", address, "--no-nanny", "--nthreads=1", "--memory-limit=4GB", "--local-directory=disk")
    try:
        scheduler = start("scheduler", f"--port={port}")
        running = Cluster(address, folder, settings, scheduler, [start(*worker) for _ in range(workers)])
        with running.client() as client:
            if workers:
                client.wait_for_workers(workers, timeout=120)
        yield running
    finally:
        for process in started:
            process.kill()
            process.wait()


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found
