"""Serving a room. Interfaces and lookups are made up, and servers listen on loopback."""

import gc
import io
import socket
import sys
import tomllib
import urllib.request
from types import SimpleNamespace
from unittest.mock import DEFAULT, patch

import psutil
import pytest
import segno
from streamlit import config, net_util
from streamlit.testing.v1.util import patch_config_options
from streamlit.web import bootstrap
from streamlit.web import cli as streamlit_cli
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from benchmarks.serving import ROOT, Server
from sdm_core import cli
from sdm_core.explorer import room
from sdm_core.ui import network

LAPTOP = {
    "lo": ["127.0.0.1"],
    "docker0": ["172.17.0.1"],
    "vEthernet (WSL)": ["172.20.0.1"],
    "cable": ["169.254.3.4"],
    "down": ["10.0.0.9"],
    "Wi-Fi": ["fe80::1", "192.168.1.23"],
}


@pytest.fixture
def machine(monkeypatch):
    def machine(interfaces, **options):
        addresses = {
            name: [SimpleNamespace(address=a, family=socket.AF_INET6 if ":" in a else socket.AF_INET) for a in each]
            for name, each in interfaces.items()
        }
        states = {name: SimpleNamespace(isup=name != "down") for name in interfaces}
        monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
        monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
        usual = {"server.address": "0.0.0.0", "browser.serverAddress": "localhost", "browser.serverPort": 8600}
        monkeypatch.setattr(config, "get_option", ({"server.baseUrlPath": ""} | usual | options).get)

    return machine


@pytest.mark.parametrize(
    ("flags", "address"), [([], None), (["--room"], "0.0.0.0"), (["--server.address=10.0.0.2", "--room"], "10.0.0.2")]
)
def test_the_flag_opens_every_interface_unless_one_is_named(flags, address, monkeypatch):
    started = []
    monkeypatch.setattr(streamlit_cli, "_main_run", lambda *_, flag_options: started.append(flag_options))
    monkeypatch.setattr(sys, "argv", ["sdm-explorer", *flags])
    with pytest.raises(SystemExit, match="0"):
        cli.main()
    assert [options["server_address"] for options in started] == [address]
    assert gc.isenabled()


@pytest.mark.parametrize(
    ("options", "hosts"),
    [
        ({}, ["192.168.1.23", "169.254.3.4", "172.17.0.1", "172.20.0.1"]),
        ({"server.address": "127.0.0.1"}, []),
        ({"server.address": "10.0.0.2"}, ["10.0.0.2"]),
        ({"server.address": "fd00::2"}, ["[fd00::2]"]),
        ({"browser.serverAddress": "sdm.example"}, ["sdm.example"]),
    ],
)
def test_the_likeliest_address_comes_first(options, hosts, machine):
    machine(LAPTOP, **options, **{"server.baseUrlPath": "sdm"})
    assert network.student_urls() == [f"http://{host}:8600/sdm" for host in hosts]


def test_the_terminal_shows_the_address_and_its_code(machine, capsys):
    machine(LAPTOP)
    network.announce()
    drawn, said = capsys.readouterr().out.split("\n\n", 1)
    assert "Students open: http://192.168.1.23:8600\n" in said
    lines = [line[2:] for line in drawn.splitlines()]
    dark = [[block not in light for block in line] for line in lines for light in ("█▀", "█▄")]
    code = [list(map(bool, row)) for row in segno.make_qr("http://192.168.1.23:8600").matrix_iter()]
    assert dark[: len(code)] == code


def test_a_log_without_block_characters_still_gets_the_address(machine, monkeypatch):
    machine(LAPTOP)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(log := io.BytesIO(), "cp1252"))
    network.announce()
    assert b"http://192.168.1.23:8600" in log.getvalue()


def test_a_machine_on_no_network_says_so_and_one_on_loopback_says_nothing(machine, capsys):
    machine({"lo": ["127.0.0.1"]})
    network.announce()
    assert "on no network" in capsys.readouterr().out
    machine(LAPTOP, **{"server.address": "127.0.0.1"})
    network.announce()
    assert not capsys.readouterr().out


def test_the_page_shows_only_the_servers_own_addresses():
    first, second = urls = ["http://10.0.0.1:1", "http://10.0.0.2:1"]
    assert room.qr_image(second) in room.page(urls, second, "")
    assert room.qr_image(first) in room.page(urls, "http://elsewhere.example", "")
    assert "<img" not in room.page([], first, "No address.")


# Both lookups are replaced before Streamlit starts, so even a failing test sends nothing.
WITHOUT_LOOKUPS = """
import sys
from streamlit import net_util
from streamlit.web import cli
net_util.get_external_ip = net_util.get_internal_ip = lambda: print("LOOKED UP", flush=True)
cli.main(["run", *sys.argv[1:]])
"""


@pytest.mark.slow
def test_any_name_of_the_server_works_and_a_foreign_origin_is_refused_without_a_lookup():
    with Server(base_path="/sdm", launcher=["-c", WITHOUT_LOOKUPS, str(ROOT / "app.py")]) as server:

        def visit(host, origin):
            line = socket.create_connection(("127.0.0.1", server.port))
            address = f"ws://{host}:{server.port}/sdm/_stcore/stream"
            with connect(address, sock=line, origin=f"http://{origin}:{server.port}", open_timeout=120) as visitor:
                return visitor.response.status_code

        assert visit("127.0.0.2", origin="127.0.0.2") == 101
        with pytest.raises(InvalidStatus, match="403"):
            visit("127.0.0.2", origin="127.0.0.3")
        assert "LOOKED UP" not in server.log.read_text()
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{server.url}/room") as page:
            assert "sdm-explorer --room" in page.read().decode()


def test_streamlits_banner_looks_nothing_up_on_any_interface():
    """The banner comes before the app is imported, so only the app's settings can prevent its lookups."""
    settings = tomllib.loads((ROOT / ".streamlit/config.toml").read_text())
    options = {"server.address": "0.0.0.0", "server.headless": True}
    options |= {f"browser.{name}": value for name, value in settings["browser"].items()}
    with (
        patch_config_options(options),
        patch.object(config, "is_manually_set", options.__contains__),
        patch.multiple(net_util, get_external_ip=DEFAULT, get_internal_ip=DEFAULT) as lookups,
    ):
        bootstrap._print_url(is_running_hello=False)
    assert not any(lookup.called for lookup in lookups.values())
