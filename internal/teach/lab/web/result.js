import {latest, runPatiently} from "./api.js";
import {byId, make, offerDownload, paragraphs, problemViews} from "./dom.js";
import {findingView, footnoteViews, insideViews, sweepViews, tableView} from "./views.js";

const nextLook = latest();

const forFirstSettings = setup => setup.isEdited || setup.turned.length > 0 ? "with the settings that the lesson starts with" : "";

// showResult fills the page from a study, and returns once it has looked inside one run.
export function showResult(setup, result) {
  byId("finding").replaceChildren(findingView(result));
  byId("table").replaceChildren(tableView(result));
  byId("footnotes").replaceChildren(...footnoteViews(result));
  byId("plots").replaceChildren(...sweepViews(result));
  byId("command").textContent = setup.command;
  offerDownload(byId("save-csv"), setup.lesson.name + ".csv", "text/csv", result.csv);
  // The resolved scenario has what the controls have set, but would lose a student's own comments.
  offerDownload(byId("save-scenario"), setup.fileName, "application/toml", setup.turned.length > 0 && !setup.isEdited ? result.scenario : setup.text);
  byId("why").hidden = !setup.lesson.explanation;
  byId("explanation").replaceChildren(...paragraphs(setup.lesson.explanation));
  byId("why-note").textContent = forFirstSettings(setup);
  byId("look").replaceChildren(...result.runs.map(name => make("option", {}, name)));
  byId("look").selectedIndex = setup.runOf(result);
  byId("looking").hidden = result.runs.length === 1;
  byId("result").hidden = false;
  return lookInside(setup, result);
}

export async function lookInside(setup, result) {
  const signal = nextLook(), inside = byId("inside");
  if (result.runs.length === 1) return inside.replaceChildren(...insideViews(result));
  if (inside.childElementCount === 0) inside.append(make("p", {}, "Recording the run…"));
  inside.ariaBusy = true;
  const event = await runPatiently({...setup.request, run: setup.runOf(result)}, signal);
  if (event) {
    inside.ariaBusy = false;
    inside.replaceChildren(...event.result ? insideViews(event.result) : problemViews(event));
  }
}

export function hideResult() {
  nextLook();
  byId("result").hidden = true;
  byId("inside").replaceChildren();
  byId("verdict").replaceChildren();
}

// judge says whether a prediction was right, in words and by a sign.
export function judge(setup, chosen) {
  const {choices, answer} = setup.lesson.prediction, right = chosen === answer;
  byId("verdict").replaceChildren(make("p", {className: right ? "right" : "wrong"},
    make("b", {}, right ? "✓ Your prediction was right: " : "✗ Not as you predicted. The answer is: "), choices[answer], " ", make("span", {className: "aside"}, forFirstSettings(setup))));
}

byId("copy").onclick = () => {
  // The newer clipboard needs HTTPS, which a classroom does not have.
  getSelection().selectAllChildren(byId("command"));
  document.execCommand("copy");
};
