"""The live connection: frames go to the browser and controls come back, with no rerun of the page.

The browser sends {"visible": [panel ids], "inView": how many of them}, {"forget": id} for a new panel,
{"drawn": true} after each frame, {"command": name, "value": ..., "id": n}, {"move": a slider's `Move`}
and {"dismiss": true}. The server sends {"status": ...}, {"banner": ...} and {"run": n, "panels": {id: panel}}.
It repeats the banner every few seconds, so that the browser can tell a quiet connection from a dead one.
"""

import asyncio
import json
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect

from engines.stream import Snapshot
from statelab.runs.foreground import FOREGROUND
from statelab.runs.run import F, LiveRun
from statelab.web.server.dragging import PATIENCE, Dragging
from statelab.web.server.redraw import RedrawJob, RedrawSchedule
from statelab.web.state import visitor as visitors
from statelab.web.state.form import Move
from statelab.web.state.slot import Slot

_FRAME_SECONDS, _FULL_SPEED_FRAME_SECONDS = 0.04, 0.06
_LOOK_AGAIN, _LOOK_AGAIN_IN_A_DRAG = 0.02, 0.004  # seconds
_STATUS_SECONDS = 0.25  # between looks at a run that sends no frame
_DRAWING_SHARE = 0.25  # of one core, for all visitors together
_LONGEST_PAUSE = 3.0  # seconds between a visitor's frames
_HEARTBEAT = 5.0  # seconds
_UNKNOWN_TAB = 4404  # the code with which it closes on a tab that it has forgotten
_painters = ThreadPoolExecutor(2, thread_name_prefix="painter")
_first_painters = ThreadPoolExecutor(2, thread_name_prefix="first painter")  # so first pictures queue behind no others


def stage(run: LiveRun[F]) -> dict[str, object]:
    """Changes when the page's own widgets may need to: at the first frame, and wherever the run comes to rest."""
    if run.shown is None:
        return {"run": run.number, "phase": "starting", "step": None}
    if run.is_moving:
        return {"run": run.number, "phase": "moving", "step": None}
    return {"run": run.number, "phase": "resting", "step": run.shown.step}


def status(slot: Slot[Any], sliders: Iterable[str]) -> dict[str, object]:
    run = slot.run
    shown, frames, progress = run.shown, run.history.frames, run.progress if run.is_moving else None
    in_use = shown.config if isinstance(shown, Snapshot) else None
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
        "notice": run.notice,
        "tuned": slot.drag is not None,
        "repeating": slot.repeats is not None,
        "inUse": {name: getattr(in_use, name, None) for name in sliders},
    }


def _obey(screen: visitors.Screen, command: str, value: object) -> None:
    assert screen.slot
    run = screen.slot.run
    match command, value:
        case (("play" | "pause" | "step" | "reset"), _):
            getattr(run, command)()
        case "back", _ if run.shown:
            run.seek(run.shown.step, -1)
        case "seek", int():
            run.seek(value)
        case "speed", str():
            run.set_speed(value)
        case "seeds", _ if screen.curves:
            screen.slot.toggle_repeats(screen.curves)
    visitors.POOL.wake()


class _Connection:
    def __init__(self, socket: WebSocket, visitor: visitors.Visitor) -> None:
        self.socket, self.visitor, self.schedule = socket, visitor, RedrawSchedule()
        self.dragging, self.answered = Dragging(visitor), 0
        self.told, self.stirred, self.drawn = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self.later_picture: asyncio.Future[Any] | None = None  # the one that is queued or being drawn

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
                case {"dismiss": True}:
                    self.visitor.notice = ""
                case {"move": sent} if move := Move.read(sent):
                    self.visitor.touched = time.monotonic()
                    begins_a_drag = self.dragging.hear(move)
                    if self.later_picture and (begins_a_drag or self.dragging.only_first_pictures):
                        self.later_picture.cancel()
                    if not begins_a_drag:
                        continue
                case {"command": str(command), "id": int(number), **rest} if self.visitor.screen.run:
                    self.answered, self.visitor.touched = number, time.monotonic()
                    _obey(self.visitor.screen, command, rest.get("value"))
            self.told.set()
            self.stirred.set()

    async def report(self) -> None:
        """Mostly along with a frame, which saves the browser a repaint."""
        sent: object = None
        announced, heartbeat = None, 0.0
        while True:
            screen = self.visitor.screen
            banner = {"wait": self.visitor.wait, "notice": self.visitor.notice}
            if banner != announced or time.monotonic() > heartbeat:
                announced, heartbeat = banner, time.monotonic() + _HEARTBEAT
                await self.socket.send_json({"banner": banner})
            if (current := screen.slot and status(screen.slot, screen.sliders) | {"answered": self.answered}) != sent:
                await self.socket.send_json({"status": (sent := current)})
            await _rest(self.told, max(_STATUS_SECONDS, _unhurried(_STATUS_SECONDS / 3)))

    async def send_frame(self, job: RedrawJob) -> float:
        """Returns the processor time that drawing took, once the browser has shown the frame."""
        picture = asyncio.wrap_future((_first_painters if job.is_first else _painters).submit(job.draw))
        self.later_picture = None if job.is_first else picture
        try:
            await asyncio.wait([picture])
        finally:
            picture.cancel()  # if the visitor has left meanwhile
            self.later_picture = None
        if picture.cancelled():
            return 0
        panels, cost = picture.result()
        if changed := self.schedule.record(job, panels):
            self.drawn.clear()
            self.told.set()
            entries = ",".join(f"{json.dumps(name)}:{text}" for name, text in changed.items())
            await self.socket.send_text(f'{{"run":{job.run},"panels":{{{entries}}}}}')
            await _rest(self.drawn, 2)
        return cost

    async def show(self) -> None:
        """The more visitors watch, and the longer their frames take to draw, the fewer each one gets."""
        while True:
            screen, started, turn_is_over = self.visitor.screen, time.monotonic(), self.dragging.turn_is_over
            job = self.schedule.next_job(screen) if self.dragging.may_draw else None
            if job and not job.is_first and self.dragging.only_first_pictures:
                job = None
            if turn_is_over:
                self.dragging.take_turn()
            if job:
                await self.pause_after_frame(screen, started, cost=await self.send_frame(job))
            else:
                await _rest(self.stirred, self.look_again(screen.run))

    def look_again(self, run: LiveRun[Any] | None) -> float:
        """In how many seconds. A first picture is looked for often at first, however large the crowd."""
        usual = _unhurried(_LOOK_AGAIN if self.dragging.turn_is_over else _LOOK_AGAIN_IN_A_DRAG)
        if run is None or run.number == self.schedule.pictured:
            return usual
        return min(usual, _LOOK_AGAIN_IN_A_DRAG + (time.monotonic() - run.began) / 10)

    async def pause_after_frame(self, screen: visitors.Screen, started: float, cost: float) -> None:
        """Until the next frame is due, or the visitor does something. A run that comes to rest has no rivals."""
        rivals = max(visitors.watching(), 1)
        while self.visitor.screen is screen and (run := screen.run):
            owes_an_answer = run.number != self.schedule.pictured or self.dragging.only_first_pictures
            shortest = _FULL_SPEED_FRAME_SECONDS if run.speed == "full" else _FRAME_SECONDS
            longest = PATIENCE if owes_an_answer else _LONGEST_PAUSE
            fair_pause = cost * (rivals if run.is_moving else 1) / _DRAWING_SHARE
            left = started + max(shortest, min(fair_pause, longest)) - time.monotonic()
            if left <= 0 or await _rest(self.stirred, min(left, _unhurried(_LOOK_AGAIN))):
                return


def _unhurried(seconds: float) -> float:
    """A crowd's connections look less often, so that together they cost what a few do."""
    return seconds * FOREGROUND.crowding


async def _rest(event: asyncio.Event, seconds: float) -> bool:
    """Returns whether the event ended it."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    has_happened = event.is_set()
    event.clear()
    return has_happened


async def connect(socket: WebSocket) -> None:
    """The token in the path is the only key to a visitor's runs."""
    visitor = visitors.find(socket.path_params["token"])
    await socket.accept()
    if visitor is None:
        await socket.close(_UNKNOWN_TAB)
        return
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
