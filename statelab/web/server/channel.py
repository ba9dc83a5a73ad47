"""The live connection: frames go to the browser and controls come back, with no rerun of the page.

The browser sends {"visible": [panel ids], "inView": how many of them}, {"forget": id} for a new panel,
{"drawn": true} after each frame, and {"command": name, "value": ..., "id": n}.
The server sends {"status": ...} and {"run": n, "panels": {id: panel}}.
"""

import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from engines.stream import Frame
from statelab.runs.run import F, Run
from statelab.web.server.redraw import RedrawSchedule
from statelab.web.state import visitor as visitors

_FRAME_SECONDS, _FULL_SPEED_FRAME_SECONDS = 0.15, 0.175
_DRAWING_SHARE = 0.25  # of one core, for all visitors together
_painters = ThreadPoolExecutor(2, thread_name_prefix="painter")


def stage(run: Run[F]) -> dict[str, object]:
    """Changes when the page's own widgets may need to: at the first frame, and wherever the run comes to rest."""
    if run.shown is None:
        return {"run": run.number, "phase": "starting", "step": None}
    if run.due < float("inf"):
        return {"run": run.number, "phase": "moving", "step": None}
    return {"run": run.number, "phase": "resting", "step": run.shown.step}


def status(run: Run[Frame]) -> dict[str, object]:
    shown, frames, progress = run.shown, run.history.frames, run.progress if run.due < float("inf") else None
    note = progress.note if progress and run.between_frames else ""
    return {
        "run": run.number,
        "stage": stage(run),
        "playing": run.playing,
        "finished": run.finished,
        "frozen": run.frozen,
        "speed": run.speed,
        "step": shown.step if shown else 0,
        "first": frames[0].step if frames else 0,
        "last": frames[-1].step if frames else 0,
        "fraction": (progress and progress.fraction) or (shown.fraction if shown else 0),
        "caption": shown.caption if shown else "",
        "note": "Waiting for a free processor" if run.waiting else note,
        "error": run.error,
    }


def _obey(run: Run[Frame], command: str, value: object) -> None:
    match command, value:
        case (("play" | "pause" | "step" | "reset"), _):
            getattr(run, command)()
        case "back", _ if run.shown:
            run.seek(run.shown.step, -1)
        case "seek", int():
            run.seek(value)
        case "speed", str():
            run.set_speed(value)
    visitors.POOL.wake()


class _Connection:
    def __init__(self, socket: WebSocket, visitor: visitors.Visitor) -> None:
        self.socket, self.visitor, self.schedule = socket, visitor, RedrawSchedule()
        self.answered = 0
        self.told, self.stirred, self.drawn = asyncio.Event(), asyncio.Event(), asyncio.Event()

    async def listen(self) -> None:
        async for text in self.socket.iter_text():
            match json.loads(text):
                case {"visible": list(ids), "inView": int(in_view)}:
                    self.schedule.look_at([name for name in ids[:50] if isinstance(name, str)], in_view)
                case {"forget": str(name)}:
                    self.schedule.forget(name)
                case {"drawn": True}:
                    self.drawn.set()
                    continue
                case {"command": str(command), "id": int(number), **rest} if self.visitor.screen.run:
                    self.answered = number
                    _obey(self.visitor.screen.run, command, rest.get("value"))
            self.told.set()
            self.stirred.set()

    async def report(self) -> None:
        """Mostly along with a frame, which saves the browser a repaint."""
        sent = None
        while True:
            run = self.visitor.screen.run
            if (current := run and status(run) | {"answered": self.answered}) != sent:
                await self.socket.send_json({"status": (sent := current)})
            await _rest(self.told, 0.25)

    async def show(self) -> None:
        """The next frame waits until the browser has shown this one."""
        while True:
            screen, started = self.visitor.screen, time.monotonic()
            if not (job := self.schedule.next_job(screen)):
                await _rest(self.stirred, 0.02)
                continue
            panels, cost = await asyncio.get_running_loop().run_in_executor(_painters, job.draw)
            if changed := self.schedule.record(job, panels):
                self.drawn.clear()
                self.told.set()
                entries = ",".join(f"{json.dumps(name)}:{text}" for name, text in changed.items())
                await self.socket.send_text(f'{{"run":{job.run},"panels":{{{entries}}}}}')
                await _rest(self.drawn, 2)
            shortest = _FULL_SPEED_FRAME_SECONDS if screen.run and screen.run.speed == "full" else _FRAME_SECONDS
            due = started + max(shortest, min(cost * visitors.watching() / _DRAWING_SHARE, 3))
            while (left := due - time.monotonic()) > 0 and self.visitor.screen is screen and not self.stirred.is_set():
                await asyncio.sleep(min(left, 0.02))
            self.stirred.clear()


async def _rest(event: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    event.clear()


async def connect(socket: WebSocket) -> None:
    """The token in the path is the only key to a visitor's runs."""
    visitor = visitors.find(socket.path_params["token"])
    if visitor is None:
        await socket.close()
        return
    await socket.accept()
    connection = _Connection(socket, visitor)
    tasks = [asyncio.create_task(part()) for part in (connection.listen, connection.report, connection.show)]
    visitor.sockets += 1
    visitors.POOL.wake()
    try:
        ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        with suppress(WebSocketDisconnect, RuntimeError, ValueError, KeyError):  # gone, or not our page's script
            await asyncio.gather(*ended)
    finally:
        visitor.sockets, visitor.seen = visitor.sockets - 1, time.monotonic()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)  # another may have failed to send meanwhile
