import {note, recall} from "./notebook.js";

const unreachable = {state: "failed", problems: [{message: "the lab does not answer", remedy: "check that `hpcsim lab` is still running, and try again"}]};

const unknown = {state: "refused", problems: [{message: "this lab has nothing of that name", remedy: "pick one from the list"}]};

// get returns the answer, or an event with problems.
export async function get(path) {
  try {
    const response = await fetch("api/" + path);
    return await response.json().catch(() => unknown);
  } catch {
    return unreachable;
  }
}

// run returns the last event of a request, or null if it was cancelled.
export async function run(request, signal, onProgress = () => {}) {
  if (recall("stopped sweep")?.request === JSON.stringify(request)) note("stopped sweep", null);
  try {
    const response = await fetch("api/run", {method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify(request), signal});
    for await (const line of linesOf(response)) {
      const event = JSON.parse(line);
      if (event.result?.unfinished) note("stopped sweep", {request: JSON.stringify(request), event});
      if (event.state !== "queued" && event.state !== "running") return signal?.aborted ? null : event;
      onProgress(event);
    }
  } catch {
    // Both a lost connection and a cancellation end here.
  }
  return signal?.aborted ? null : unreachable;
}

// runPatiently is run for what nobody pressed a button for: it waits out a full queue.
// The server does not remember a sweep that a limit stopped, so the latest of those comes from the notebook.
export async function runPatiently(request, signal, onProgress) {
  const pause = 2000, stopped = recall("stopped sweep");
  if (stopped?.request === JSON.stringify(request)) return stopped.event;
  for (;;) {
    const event = await run(request, signal, onProgress);
    if (event?.state !== "busy") return event;
    await new Promise(resolve => setTimeout(resolve, pause));
  }
}

async function* linesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", chunk; !(chunk = await reader.read()).done;) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    yield* lines;
  }
}

// latest returns a function that cancels the signal that it last gave, and gives a new one.
export function latest() {
  let controller;
  return () => {
    controller?.abort();
    const mine = controller = new AbortController();
    // A browser may keep a page that was left, with its connections, and so its runs.
    addEventListener("pagehide", () => mine.abort(), {signal: mine.signal});
    return mine.signal;
  };
}
