"""The server on the network: it asks nothing of the outside, and tells a room where to find it."""

import sys
from contextlib import suppress

from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.routing import Route
from streamlit import config, net_util
from streamlit.web.server.server_util import get_url

from sdm_core.explorer import room


def forbid_lookups() -> None:
    """Stop Streamlit from asking outside hosts for this machine's addresses, as it does to judge a foreign Origin.

    Its banner is printed before the app is imported, so ``browser.serverAddress`` in ``config.toml`` covers that.
    """
    for lookup in "get_external_ip", "get_internal_ip":
        setattr(net_util, lookup, lambda: None)


def student_urls() -> list[str]:
    """The addresses to give to students, the likeliest first. A name that the host has set is the only one."""
    named = config.get_option("browser.serverAddress")
    hosts = room.hosts(_listening_on()) if room.is_loopback(named) else [named]
    return [get_url(f"[{host}]" if ":" in host else host) for host in hosts]


def announce() -> None:
    """If the server is open to other machines, print the address for students, with its QR code."""
    if room.is_loopback(_listening_on()):
        return
    if not (urls := student_urls()):
        print(f"  {_why_no_address()}", flush=True)
        return
    with suppress(UnicodeEncodeError):  # a log file may have no block characters
        code = room.qr_text(urls[0]).splitlines()
        print(*(f"  \x1b[97;40m{line}\x1b[0m" if _has_colours() else f"  {line}" for line in code), sep="\n")
    print(f"\n  Students open: {urls[0]}")
    for url in urls[1:]:
        print(f"  On another network: {url}")
    print(f"  To project it: {urls[0]}/room")
    print("  There is no log-in: anyone who can reach this address can use the app.\n", flush=True)


def _has_colours() -> bool:
    """With them, a QR code is the right way round on a light terminal too. Windows' console may print their codes."""
    return sys.stdout.isatty() and sys.platform != "win32"


def _listening_on() -> str:
    return config.get_option("server.address") or room.EVERY_INTERFACE


def _why_no_address() -> str:
    if room.is_loopback(_listening_on()):
        return (
            "Only this computer can reach the app. To serve a room, start it with “make room” or “sdm-explorer --room”."
        )
    return "This computer is on no network. Join one, and then open the app's page /room for the address."


def _room_page(request: Request) -> HTMLResponse:
    page = room.page(student_urls(), request.query_params.get("address", ""), _why_no_address())
    return HTMLResponse(page, headers={"Cache-Control": "no-store"})


ROOM_ROUTES = [Route("/room", _room_page), Route("/{under:path}/room", _room_page)]
