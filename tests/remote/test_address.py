"""No test here makes a connection."""

import socket
import sys

import pytest
from click.testing import CliRunner

from covdash.cli import FITTING, main
from covdash.modelling.cores import side_by_side
from covdash.modelling.scheduler import (
    SchedulerError,
    certificates,
    checked_address,
    chosen_scheduler,
    using_scheduler,
)

HERE = "tcp://127.0.0.1:8786"


@pytest.fixture(autouse=True)
def no_connection(monkeypatch):
    for owner, name in ((socket.socket, "connect"), (socket, "getaddrinfo")):
        monkeypatch.setattr(owner, name, lambda *_, **__: pytest.fail("the network was used"))


@pytest.mark.parametrize(
    "address", [HERE, "tcp://localhost:1", "tcp://[::1]:8786", "tls://dask.example:8786"]
)
def test_loopback_and_tls_are_allowed(address):
    assert checked_address(address) == address


@pytest.mark.parametrize(
    "host",
    ["192.0.2.1", "0.0.0.0", "[2001:db8::1]", "dask.example", "localhost.example", "127.0.0.1.example"],
)
def test_plain_tcp_is_refused_beyond_loopback(host):
    with pytest.raises(SchedulerError, match="unencrypted"):
        checked_address(f"tcp://{host}:8786")


@pytest.mark.parametrize(
    "address",
    [
        "",
        "127.0.0.1:8786",
        "tls://a",
        "tls://a:0",
        "tls://a:70000",
        "ws://localhost:1",
        "tcp://localhost:1@a:1",
    ],
)
def test_other_forms_are_refused(address):
    with pytest.raises(SchedulerError, match="must be tls://HOST:PORT"):
        checked_address(address)


def test_tls_names_the_missing_files(monkeypatch):
    monkeypatch.setenv("COVDASH_TLS_CA", __file__)
    monkeypatch.setenv("COVDASH_TLS_CERT", "absent.pem")
    monkeypatch.delenv("COVDASH_TLS_KEY", raising=False)
    with pytest.raises(SchedulerError, match="Set COVDASH_TLS_CERT, COVDASH_TLS_KEY to"):
        certificates("tls://127.0.0.1:8786")


def test_a_choice_overrides_the_setting_for_its_block(monkeypatch):
    monkeypatch.setenv("COVDASH_SCHEDULER", HERE)
    with using_scheduler("local"):
        assert chosen_scheduler() is None
    assert chosen_scheduler() == HERE
    assert list(side_by_side(abs, [(-1,)], cores=1)) == [1]


def test_the_configuration_of_dask_chooses_nothing(monkeypatch):
    import dask.config

    monkeypatch.setenv("DASK_SCHEDULER_ADDRESS", HERE)
    with dask.config.set({"scheduler-address": HERE}):
        assert chosen_scheduler() is None
        assert list(side_by_side(abs, [(-1,), (-2,)])) == [1, 2]


def test_without_the_extra_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with using_scheduler(HERE), pytest.raises(SchedulerError, match=r"pip install .*\[cluster\]"):
        side_by_side(abs, [(-1,)])


@pytest.mark.parametrize("command", FITTING)
def test_each_fitting_command_checks_the_address_first(command):
    result = CliRunner().invoke(main, [command, "--scheduler", "nonsense"])
    assert result.exit_code == 2
    assert "must be tls://HOST:PORT" in result.output
