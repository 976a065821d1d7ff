"""A visitor without a browser: it speaks Streamlit's protocol to a server on loopback."""

import asyncio
import json
import time

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect


class Visitor:
    def __init__(self, port: int, page: str = "", query: str = "") -> None:
        self._address, self._page, self._query = f"ws://127.0.0.1:{port}/_stcore/stream", page, query
        self.sliders: list[dict] = []  # of the last run
        self.problems: list[str] = []  # exceptions, and the app's message for one
        self.text = ""  # the last run's sentences
        self._widget = self._outbox = None

    async def __aenter__(self) -> "Visitor":
        self._socket = await connect(
            self._address, subprotocols=["streamlit"], max_size=None, proxy=None, open_timeout=120
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._socket.close()

    async def rerun(self, value: float | None = None) -> float:
        """Move the first slider to ``value``, or just load the page. Return the seconds until the run has ended."""
        message = BackMsg()
        state = message.rerun_script
        state.page_name, state.query_string = self._page, self._query
        if value is not None and self._outbox:
            events = {"events": [[self.sliders[0]["name"], value, None]], "first": self._outbox["applied"]}
            events |= {"session": self._outbox["session"], "saved": self._outbox["version"]}
            state.widget_states.widgets.add(id=self._widget, json_value=json.dumps({"message": events}))
        elif value is not None:
            state.widget_states.widgets.add(id=self._widget).double_array_value.data.append(value)
        began, self.sliders, self.text = time.perf_counter(), [], ""
        await self._socket.send(message.SerializeToString())
        async with asyncio.timeout(600):
            while True:
                reply = ForwardMsg.FromString(await self._socket.recv())
                if reply.HasField("script_finished") and reply.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                    break
                self._read(reply.delta.new_element)
        return time.perf_counter() - began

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
