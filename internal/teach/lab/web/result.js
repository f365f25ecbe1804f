import {latest, runPatiently} from "./api.js";
import {byId, make, paragraphs, problemViews} from "./dom.js";
import {commandOf, offerCSV, offerScenario} from "./download.js";
import {insideViews, sweepViews} from "./figures.js";
import {tableView} from "./table.js";
import {findingView, footnoteViews} from "./words.js";

const nextLook = latest();

// showResult fills the page from a study, and returns once it has looked inside one run.
export function showResult(setup, event) {
  const {result} = event;
  byId("finding").replaceChildren(findingView(result));
  byId("table").replaceChildren(result.rows ? tableView("Table of results", result.header, [{rows: result.rows}]) : "");
  byId("footnotes").replaceChildren(...footnoteViews(result));
  byId("plots").replaceChildren(...sweepViews(result));
  byId("command").textContent = commandOf(setup, event);
  offerCSV(byId("save-csv"), setup, event);
  offerScenario(byId("save-scenario"), setup, event);
  byId("why").hidden = !setup.lesson.explanation;
  byId("explanation").replaceChildren(...paragraphs(setup.lesson.explanation));
  byId("why-note").textContent = setup.isAsWritten ? "" : "with the settings that the lesson starts with";
  byId("look").replaceChildren(...result.runs.map((name, i) =>
    result.unfinished?.includes(i) ? make("option", {disabled: true}, name + " (not finished)") : make("option", {}, name)));
  byId("look").selectedIndex = setup.runOf(result);
  byId("looking").hidden = result.runs.length === 1;
  byId("result").hidden = false;
  return lookInside(setup, result);
}

export async function lookInside(setup, result) {
  const signal = nextLook(), inside = byId("inside");
  if (inside.childElementCount === 0) inside.append(make("p", {}, "Recording the run…"));
  inside.ariaBusy = true;
  const event = result.runs.length === 1 ? {result} : await runPatiently({...setup.request, run: setup.runOf(result)}, signal);
  if (event) {
    inside.ariaBusy = false;
    inside.replaceChildren(...event.result ? insideViews(event.result) : problemViews(event));
  }
}

export function hideResult() {
  nextLook();
  byId("result").hidden = true;
  byId("inside").replaceChildren();
}

byId("copy").onclick = () => {
  // The newer clipboard needs HTTPS, which a classroom does not have.
  getSelection().selectAllChildren(byId("command"));
  document.execCommand("copy");
};
