"""A visitor without a browser: it speaks Streamlit's protocol, and the channel's, to a server on loopback."""

import asyncio
import json
import re
import time

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect


class Visitor:
    def __init__(self, port: int, page: str = "", query: str = "") -> None:
        self._port, self._page, self._query = port, page, query
        self._address = f"ws://127.0.0.1:{port}/_stcore/stream"
        self.sliders: list[dict] = []  # of the last run
        self.problems: list[str] = []  # exceptions, and the app's message for one
        self.text = ""  # the last run's sentences
        self.reruns = 0  # of the script, as opposed to live answers
        self.live_bytes = 0
        self._widget = self._outbox = self._http = None

    async def __aenter__(self) -> "Visitor":
        self._socket = await connect(
            self._address, subprotocols=["streamlit"], max_size=None, proxy=None, open_timeout=120
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._socket.close()
        if self._http:
            self._http[1].close()

    async def rerun(self, value: float | None = None) -> float:
        """Move the first slider to ``value``, or just load the page. Return the seconds until the run has ended."""
        message, began = BackMsg(), time.perf_counter()
        state = message.rerun_script
        state.page_name, state.query_string = self._page, self._query
        if value is not None and self._outbox:
            events = {"events": [[self.sliders[0]["name"], value, None]], "first": self._outbox["applied"]}
            events |= {"session": self._outbox["session"], "saved": self._outbox["version"]}
            if await self._move_live(events):
                return time.perf_counter() - began
            state.widget_states.widgets.add(id=self._widget, json_value=json.dumps({"message": events}))
        elif value is not None:
            state.widget_states.widgets.add(id=self._widget).double_array_value.data.append(value)
        self.sliders, self.text, self.reruns = [], "", self.reruns + 1
        await self._socket.send(message.SerializeToString())
        async with asyncio.timeout(600):
            while True:
                reply = ForwardMsg.FromString(await self._socket.recv())
                if reply.HasField("script_finished") and reply.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                    break
                self._read(reply.delta.new_element)
        return time.perf_counter() - began

    async def _move_live(self, events: dict) -> bool:
        """As the browser does first, on a connection that it keeps for as long as the server does."""
        if not self._http or self._http[0].at_eof():
            self._http = await asyncio.open_connection("127.0.0.1", self._port)
        (reader, writer), body = self._http, json.dumps(events)
        writer.write(
            f"POST /sdm-live HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = await reader.readuntil(b"\r\n\r\n")
        text = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
        if not head.startswith(b"HTTP/1.1 200") or b"Something went wrong" in text:
            self.problems.append(text[:200].decode())
        elif answer := json.loads(text):
            self._outbox, self.live_bytes = answer["outbox"], self.live_bytes + len(text)
            parts = {part["part"]["key"]: part for part in answer["parts"]}
            self.sliders = [parts.get(slider["name"], slider) for slider in self.sliders]
            self.text = parts["summary"]["html"] if "summary" in parts else self.text
            return True
        return False

    def _read(self, element) -> None:
        component = element.bidi_component
        if element.HasField("exception") or "Something went wrong" in component.json[:200]:
            self.problems.append(element.exception.message or component.json)
        elif element.HasField("slider"):
            self._widget = element.slider.id
            self.sliders.append({"value": 111, "min": 0, "max": 256, "step": 1})
        elif component.id.endswith("-inbox"):
            self._widget = component.id
        elif component.id.endswith("-outbox"):
            self._outbox = json.loads(component.json)
        elif component.id.endswith("-summary"):
            self.text = json.loads(component.json)["html"]
        elif "slider" in component.component_name:
            self.sliders.append(json.loads(component.json))

    def nearby_value(self, random) -> float:
        """A few notches from where the first slider is now."""
        slider, notches = self.sliders[0], random.choice([-3, -2, -1, 1, 2, 3])
        if stops := slider.get("stops"):
            return stops[min(max(stops.index(slider["value"]) + notches, 0), len(stops) - 1)]
        return round(min(max(slider["value"] + notches * slider["step"], slider["min"]), slider["max"]), 3)
