// The bench is the page of one lesson or scenario: its controls and its text, the runs that they ask for, and what comes back.
import {latest, run, runPatiently} from "./api.js";
import {relabelControls, showControls} from "./controls.js";
import {byId} from "./dom.js";
import {markLines} from "./editor.js";
import {pin} from "./pins.js";
import {awaitsVerdict, forgetPrediction, judge, showPrediction, showQuestion} from "./prediction.js";
import {showProblems, withdrawDownload} from "./problems.js";
import {showNews, showProgress} from "./progress.js";
import {hideResult, lookInside, showResult} from "./result.js";

const nextRun = latest(), nextCheck = latest();
let setup = null;
let ran = null; // the setup whose result is on the page, or on its way back to it
let shown = null; // the event that brought that result
let running = null; // the setup that is under way
let onChange, typing;

// openBench returns once the page is as some earlier work left it.
export async function openBench(opened, work, changeHandler) {
  [setup, onChange] = [opened, changeHandler];
  ran = work?.ran ? setup.with(work.ran) : null;
  showQuestion(setup, () => showPrediction(setup, ran));
  showControls(setup, () => {
    changed();
    onChange();
  });
  byId("text").value = setup.text;
  byId("editing").open = work?.isEditing ?? setup.isEdited;
  showProblems();
  edited();
  if (!ran) return;
  showProgress("Fetching your result…", true);
  const event = await runPatiently(ran.request, nextRun(), showNews);
  if (!event) return;
  showProgress(event.result ? "This is your earlier result. All times below are simulated." : "Your earlier result could not be made again.", false);
  if (event.problems && setup.asksTheSameAs(ran)) showProblems(ran, event);
  if (event.result) await show(ran, event);
}

export function closeBench() {
  cancel("");
  hideResult();
  setup = ran = shown = null;
}

export const benchWork = () => ({link: String(setup.query), ran: ran && String(ran.query), isEditing: byId("editing").open});

function edited() {
  setup.text = byId("text").value;
  byId("edited").hidden = !setup.isEdited;
  markLines();
  changed();
}

function changed() {
  const pause = 500, signal = nextCheck();
  relabelControls(setup);
  showPrediction(setup, ran);
  withdrawDownload();
  byId("stale").hidden = setup.asksTheSameAs(ran);
  clearTimeout(typing);
  // A run knows of limits that a check cannot.
  if (!setup.isEdited || setup.asksTheSameAs(ran)) {
    showProblems(ran, setup.asksTheSameAs(ran) && shown?.problems ? shown : null);
    return onChange();
  }
  typing = setTimeout(async () => {
    if (signal.aborted) return;
    onChange();
    showProblems();
    const asked = setup.copy(), event = await runPatiently({...asked.request, check_only: true}, signal);
    if (event) showProblems(asked, event);
  }, pause);
}

function cancel(text) {
  running = null;
  nextRun();
  nextCheck();
  showProgress(text, false);
}

export async function start() {
  if (setup.asksTheSameAs(running)) return;
  const asked = running = setup.copy(), began = performance.now();
  nextCheck();
  onChange();
  showProblems();
  showProgress("Starting…", true);
  const event = await run(asked.request, nextRun(), showNews);
  if (!event) return;
  running = null;
  if (!event.result) return showRefusal(asked, event);
  const {runs, unfinished} = event.result, seconds = ((performance.now() - began) / 1000).toFixed(1);
  const ending = unfinished ? `Stopped after ${runs.length - unfinished.length} of ${runs.length} runs and` : "Done in";
  showProgress(`${ending} ${seconds} s of wall time. All times below are simulated.`, false);
  if (unfinished) showProblems(asked, event);
  else judge(asked);
  show(asked, event);
  onChange();
  if (document.activeElement !== byId("text")) byId(unfinished ? "problems" : "outcome").scrollIntoView();
}

function show(asked, event) {
  [ran, shown] = [asked, event];
  showPrediction(setup, ran);
  byId("stale").hidden = setup.asksTheSameAs(ran);
  byId("why").open = !awaitsVerdict(ran.lesson);
  return showResult(ran, event);
}

function showRefusal(asked, event) {
  if (!setup.asksTheSameAs(asked)) return showProgress("The run from before your change has no result. Run again.", false);
  showProgress("No result.", false);
  showProblems(asked, event);
  // The student is told to download the scenario, and must not find that of an earlier run.
  if (event.state === "too-large") dropResult();
  byId(event.state === "too-large" ? "elsewhere" : "problems").scrollIntoView({block: "nearest"});
}

function dropResult() {
  ran = shown = null;
  hideResult();
  showPrediction(setup, ran);
  onChange();
}

byId("console").onsubmit = event => {
  event.preventDefault();
  start();
};
byId("cancel").onclick = () => cancel("Cancelled.");
byId("text").oninput = edited;
byId("text").onchange = () => setup && onChange();
byId("restore").onclick = () => {
  // Typing it in leaves the edits within reach of Ctrl+Z.
  byId("text").focus();
  byId("text").select();
  document.execCommand("insertText", false, setup.lesson.scenario);
};
byId("again").onclick = () => {
  cancel("");
  forgetPrediction(setup.lesson);
  dropResult();
  byId("choices").querySelector("input").focus();
};
byId("look").onchange = () => {
  setup.look = ran.look = byId("look").selectedIndex;
  onChange();
  lookInside(ran, shown.result);
};
byId("pin").onclick = () => pin(String(ran.query));
addEventListener("keydown", event => {
  if (setup && event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    start();
  } else if (event.key === "Escape" && !byId("cancel").disabled) {
    cancel("Cancelled.");
  }
});
