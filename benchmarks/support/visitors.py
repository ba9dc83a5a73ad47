"""A visitor without a browser, who speaks both of a page's WebSocket protocols."""

import asyncio
import json
import time
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect


class Visitor:
    def __init__(self, url: str, script: Any, page: str, query: str) -> None:
        self.url, self.script, self.page, self.query = url, script, page, query
        self.session = self.uploader = ""
        self.live: Any = None
        self.status: dict[str, Any] = {}
        self.panels: dict[str, Any] = {}
        self.problems: list[str] = []
        self.commands = self.frames = self.moves = 0
        self.drawn_runs: dict[str, int] = {}  # the run that each panel shows
        self.heard = asyncio.Event()

    async def rerun(self, *widgets: WidgetState) -> list[dict[str, Any]]:
        """Run the page's script, as any widget does. Returns the data of the components it mounted."""
        request, mounted = BackMsg(), []
        request.rerun_script.page_name, request.rerun_script.query_string = self.page, self.query
        request.rerun_script.widget_states.widgets.extend(widgets)
        await self.script.send(request.SerializeToString())
        while (message := ForwardMsg.FromString(await self.script.recv())).WhichOneof("type") != "script_finished":
            element = message.delta.new_element
            self.session = message.new_session.initialize.session_id or self.session
            self.uploader = element.file_uploader.id or self.uploader
            if element.HasField("bidi_component"):
                mounted.append(json.loads(element.bidi_component.json))
            elif element.HasField("exception") or element.html.body.startswith('<div class="lab-notice lab-error'):
                self.problems.append(str(element))
        return mounted

    async def listen(self) -> None:
        async for text in self.live:
            message = json.loads(text)
            if "panels" in message:
                self.panels, self.frames = self.panels | message["panels"], self.frames + 1
                self.drawn_runs |= dict.fromkeys(message["panels"], message["run"])
                await self.live.send('{"drawn": true}')
            self.status = message.get("status") or self.status
            self.problems += filter(None, [self.status.get("error")])
            self.heard.set()

    async def until(self, condition: Callable[[], Any]) -> None:
        while not (condition() or self.problems):
            self.heard.clear()
            await self.heard.wait()

    def shows_its_run(self, panel: str) -> bool:
        return self.drawn_runs.get(f"{self.page}-{panel}") == self.status["run"]

    async def has_news(self, within: float) -> bool:
        self.heard.clear()
        with suppress(TimeoutError):
            await asyncio.wait_for(self.heard.wait(), within)
        return self.heard.is_set()

    async def command(self, name: str, value: object = None) -> float:
        """Returns the seconds until the server had answered."""
        started, self.commands = time.perf_counter(), self.commands + 1
        await self.live.send(json.dumps({"command": name, "value": value, "id": self.commands}))
        await self.until(lambda: self.status.get("answered") == self.commands)
        return time.perf_counter() - started

    async def slide(self, name: str, value: float) -> None:
        """Put a slider at a value, and wait until the server has started that value's run."""
        before, self.moves = self.status["run"], self.moves + 1
        move = {"page": self.page, "name": name, "value": value, "number": self.moves, "first": self.moves}
        await self.live.send(json.dumps({"move": move}))
        await self.until(lambda: self.status["run"] != before)

    async def upload(self, name: str, content: bytes) -> None:
        """Drop a file on the page's upload widget."""
        widget, file_id = WidgetState(id=self.uploader), str(uuid.uuid4())
        widget.file_uploader_state_value.uploaded_file_info.add(name=name, size=len(content), file_id=file_id)
        await asyncio.to_thread(self._put, f"{self.url}/_stcore/upload_file/{self.session}/{file_id}", name, content)
        await self.rerun(widget)

    def _put(self, address: str, name: str, content: bytes) -> None:
        with requests.Session() as browser:
            browser.trust_env = False
            token = str(browser.get(f"{self.url}/_stcore/health").cookies["_streamlit_xsrf"])
            browser.put(address, files={"file": (name, content)}, headers={"X-Xsrftoken": token}).raise_for_status()

    async def look_at(self, panels: list[str]) -> None:
        for name in panels:
            await self.live.send(json.dumps({"forget": f"{self.page}-{name}"}))
        await self.live.send(json.dumps({"visible": [f"{self.page}-{name}" for name in panels], "inView": len(panels)}))


@asynccontextmanager
async def visiting(url: str, page: str, query: str) -> AsyncIterator[Visitor]:
    base = url.replace("http", "ws")
    options: dict[str, Any] = {
        "max_size": None,
        "proxy": None,
        "open_timeout": 60,
        "ping_interval": None,
        "compression": None,
    }
    async with connect(f"{base}/_stcore/stream", **options) as script:
        visitor = Visitor(url, script, page, query)
        token = next(data["token"] for data in await visitor.rerun() if data["role"] == "shell")
        async with connect(f"{base}/lab/live/{token}", **options) as visitor.live:
            listening = asyncio.create_task(visitor.listen())
            yield visitor
            listening.cancel()
