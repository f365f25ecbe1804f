import {byId, make, problemViews} from "./dom.js";
import {commandOf, offerScenario} from "./download.js";
import {goToLine, markLines} from "./editor.js";

// showProblems tells what is wrong with a setup, or else what the check noted. Without an event, it clears both.
export function showProblems(setup, event) {
  markLines(event?.problems);
  const notes = (event?.result?.notes ?? []).map(note => make("p", {className: "aside"}, "Note: " + note));
  byId("problems").replaceChildren(...event?.problems ? problemViews(event, goToLine) : notes);
  // Runs that finished come with a download of their own.
  byId("elsewhere").hidden = event?.state !== "too-large" || Boolean(event.result);
  if (byId("elsewhere").hidden) return;
  offerScenario(byId("save-refused"), setup, event);
  byId("command-refused").textContent = commandOf(setup, event);
}

// withdrawDownload is for the moment between a change and its check.
export function withdrawDownload() { byId("elsewhere").hidden = true; }
