"""Where a room finds this server: its addresses, and their QR codes. Nothing is contacted to find them."""

import io
import socket
from html import escape
from ipaddress import ip_address

import psutil
import segno

EVERY_INTERFACE = "0.0.0.0"
# How the names begin of interfaces that lead to containers, virtual machines and VPNs, where no student is.
_VIRTUAL = ("br-", "bridge", "docker", "podman", "tailscale", "tap", "tun", "utun", "vbox", "veth", "virbr", "vm", "wg")
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Join SDM Explorer</title><link rel="icon" href="data:,">
<style>
  :root {{ color-scheme: light dark; font-family: system-ui, sans-serif; text-align: center }}
  body {{ margin: 3vh 1rem; overflow-wrap: anywhere }}
  h1 {{ margin: 0 0 2vh; font-size: min(5vh, 7vw) }}
  img {{ width: min(62vh, 90vw) }}
  .address {{ margin: 1vh 0; font-size: min(9vh, 6vw); font-weight: bold }}
</style>
<h1>Join SDM Explorer</h1>
{body}
</html>"""


def hosts(listening_on: str) -> list[str]:
    """The addresses by which other machines may reach a server, the likeliest first. One on loopback has none."""
    if listening_on not in ("", EVERY_INTERFACE, "::"):
        return [] if is_loopback(listening_on) else [listening_on]
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        (name.lower().startswith(_VIRTUAL), ip_address(each.address).is_link_local, each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in up and each.family == socket.AF_INET and not is_loopback(each.address)
    ]
    return list(dict.fromkeys(address for *_, address in sorted(found)))


def is_loopback(host: str) -> bool:
    """Whether a name or an address leads only to the machine that uses it."""
    return host in ("localhost", "::1") or host.startswith("127.")


def qr_image(url: str) -> str:
    """A QR code as the source of an ``<img>``. It is black on white in any theme, and scales to any size."""
    return segno.make_qr(url).svg_data_uri(light="white", omitsize=True)


def qr_text(url: str) -> str:
    """A QR code in block characters, which stand for its light squares."""
    text = io.StringIO()
    segno.make_qr(url).terminal(text, compact=True)
    return text.getvalue()


def page(urls: list[str], chosen: str, if_none: str) -> str:
    """A page to project. It shows the ``chosen`` address if that is among ``urls``, or else the first."""
    if not urls:
        return _PAGE.format(body=f'<p>{escape(if_none)}</p><p><a href=".">Back to the app</a></p>')
    shown = chosen if chosen in urls else urls[0]
    body = f'<img src="{qr_image(shown)}" alt="The address as a QR code"><p class="address">{escape(shown)}</p>'
    if others := [f'<a href="?address={escape(url)}">{escape(url)}</a>' for url in urls if url != shown]:
        body += f"<p>If that does not open, show {' or '.join(others)}.</p>"
    return _PAGE.format(body=body)
