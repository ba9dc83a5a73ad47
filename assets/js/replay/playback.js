// What stands in a replay for session/live.js: the same commands and the same status, with a recording for a run.
import { mounted } from "../component.js";

const FIRST_FRAME = 250; // milliseconds at most, so that a replay is seen to move at once

let recording;
let draw;
let at = 0;
let playing = false;
let speed = "normal";
let timer;
export let drawing = Promise.resolve(); // until the frame that is due is shown
export let status = null;

const last = () => recording.frames.length - 1;

function report() {
  const { caption, done } = recording.frames[at];
  const place = { step: at, first: 0, last: last(), fraction: at / Math.max(last(), 1) };
  status = { ...place, caption, playing, speed, finished: at === last() && done, stage: {} };
  for (const component of mounted) component.hearStatus();
}

// While it plays, the next frame waits for this one, so a slow computer shows them all.
function goTo(frame, playsOn = false) {
  clearTimeout(timer);
  at = Math.min(Math.max(frame, 0), last());
  playing = playsOn && at < last();
  report();
  const drawn = drawing.then(() => draw(recording.frames[at])).catch(reportError);
  drawing = drawn;
  if (!playing) return;
  const delay = recording.delay * recording.slowness[speed];
  const next = () => drawing === drawn && goTo(at + 1, true);
  timer = setTimeout(() => drawn.then(next), at ? delay : Math.min(delay, FIRST_FRAME));
}

const COMMANDS = {
  play: () => goTo(at === last() ? 0 : at, true),
  pause: () => goTo(at),
  step: () => goTo(at + 1),
  back: () => goTo(at - 1),
  reset: () => goTo(0),
  seek: (frame) => goTo(frame),
  speed(name) {
    speed = name;
    goTo(at, playing);
  },
};

export const command = (name, value) => COMMANDS[name](value);

// `drawFrame` is given each frame that comes due. Without `plays`, it opens at the end.
export function begin(recorded, drawFrame, plays) {
  [recording, draw] = [recorded, drawFrame];
  goTo(plays ? 0 : last(), plays);
}
