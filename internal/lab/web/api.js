const unreachable = {state: "failed", problems: [{message: "the lab does not answer", remedy: "check that `hpcsim lab` is still running, and try again"}]};

// get returns the answer, or an event with problems.
export async function get(path) {
  try {
    return await (await fetch("api/" + path)).json();
  } catch {
    return unreachable;
  }
}

// run returns the last event of a request, or null if it was cancelled.
export async function run(request, signal, onProgress = () => {}) {
  try {
    const response = await fetch("api/run", {method: "POST", headers: {"Content-Type": "application/json"}, body: JSON.stringify(request), signal});
    for await (const line of linesOf(response)) {
      const event = JSON.parse(line);
      if (event.state !== "queued" && event.state !== "running") return signal?.aborted ? null : event;
      onProgress(event);
    }
  } catch {
    // Both a lost connection and a cancellation end here.
  }
  return signal?.aborted ? null : unreachable;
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
    controller = new AbortController();
    return controller.signal;
  };
}
