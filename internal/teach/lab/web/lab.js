import {get, latest, run, runPatiently} from "./api.js";
import {byId, make, paragraphs, problemViews} from "./dom.js";
import {goToLine, markLines} from "./editor.js";
import {pin, pinned} from "./pins.js";
import {hideResult, judge, lookInside, showResult} from "./result.js";
import {Setup} from "./setup.js";

const catalogue = await get("catalogue");
const nextPage = latest(), nextRun = latest(), nextCheck = latest();
let setup = null;
let shown = null; // the setup and the result that are on the page
let running = null; // the setup that is under way
let typing;

function listAll() {
  const link = (kind, entry, text) => make("a", {href: "#" + new URLSearchParams({[kind]: entry.name})}, text);
  byId("lessons").append(...catalogue.lessons.map(entry => make("li", {}, link("lesson", entry, entry.title))));
  byId("scenarios").append(...catalogue.scenarios.map(entry => make("li", {}, link("scenario", entry, entry.name), make("span", {className: "aside"}, entry.title))));
}

async function followLink(isFirst) {
  const query = new URLSearchParams(location.hash.slice(1)), signal = nextPage();
  const opened = await Setup.open(query);
  if (signal.aborted) return;
  cancel("");
  hideResult();
  [setup, shown] = [opened instanceof Setup ? opened : null, null];
  byId("trouble").replaceChildren(...opened?.problems ? problemViews(opened) : []);
  byId("home").hidden = setup !== null;
  byId("bench").hidden = byId("next").hidden = setup === null;
  document.title = (setup ? setup.lesson.title + " · " : "") + "hpcsim lab";
  // Back and Forward leave the pins as they are.
  if (isFirst || !history.state) query.getAll("pin").forEach(query => pin(query, writeLink));
  if (setup) showLesson();
  writeLink();
  scrollTo(0, 0);
  document.querySelector("section:not([hidden]) h1").focus({preventScroll: true});
}

function writeLink() {
  if (byId("trouble").hasChildNodes()) return; // a link that failed to open may hold the only copy of an edit
  const query = setup?.query ?? new URLSearchParams();
  pinned().forEach(pinned => query.append("pin", pinned));
  history.replaceState("written here", "", "#" + query);
}

function showLesson() {
  const {lesson} = setup, place = setup.kind === "lesson" ? catalogue.lessons.findIndex(entry => entry.name === lesson.name) : -1;
  const next = place >= 0 && catalogue.lessons[place + 1];
  Object.assign(byId("next"), {hidden: !next, href: "#" + new URLSearchParams({lesson: next?.name})});
  byId("kind").textContent = place >= 0 ? `Lesson ${place + 1} of ${catalogue.lessons.length}` : "Scenario " + lesson.name;
  byId("title").textContent = lesson.title;
  byId("question").replaceChildren(...paragraphs(lesson.question));
  Object.assign(byId("prediction"), {hidden: !lesson.prediction.choices, disabled: false});
  byId("prompt").textContent = lesson.prediction.prompt;
  byId("choices").replaceChildren(...(lesson.prediction.choices ?? []).map((choice, i) =>
    make("label", {}, make("input", {type: "radio", name: "prediction", value: i}), choice)));
  byId("controls").replaceChildren(...setup.controls.map(controlView));
  byId("text").value = setup.text;
  byId("editing").open = setup.isEdited;
  edited();
}

function controlView(control, i) {
  const select = make("select", {name: control.key}, control.options.map(option => make("option", {value: option.value}, option.label)));
  select.selectedIndex = setup.chosen[i];
  select.onchange = () => {
    setup.chosen[i] = select.selectedIndex;
    changed();
    writeLink();
  };
  return make("label", {title: control.key}, make("span", {}, control.label), select);
}

function edited() {
  setup.text = byId("text").value;
  byId("edited").hidden = !setup.isEdited;
  setup.controls.forEach((control, i) => {
    byId("controls").querySelectorAll("select")[i].options[control.default].text = setup.optionLabel(i, control.default);
  });
  markLines();
  changed();
}

function changed() {
  const pause = 500, signal = nextCheck();
  byId("stale").hidden = !shown || setup.asksTheSameAs(shown.setup);
  if (!setup.isEdited) {
    showProblems(null);
    return writeLink();
  }
  clearTimeout(typing);
  typing = setTimeout(async () => {
    if (signal.aborted) return;
    writeLink();
    showProblems(null);
    const event = await runPatiently({...setup.request, check_only: true}, signal);
    if (event) showProblems(event);
  }, pause);
}

function showProblems(event) {
  markLines(event?.problems);
  const notes = (event?.result?.notes ?? []).map(note => make("p", {className: "aside"}, "Note: " + note));
  byId("problems").replaceChildren(...event?.problems ? problemViews(event, goToLine) : notes);
}

function showProgress(text, isRunning, share) {
  const bar = document.querySelector("progress");
  if (!isRunning) running = null;
  if (!isRunning && document.activeElement === byId("cancel")) byId("run").focus({preventScroll: true});
  byId("status").textContent = text;
  byId("cancel").disabled = bar.hidden = !isRunning;
  share ? bar.value = share : bar.removeAttribute("value");
}

function cancel(text) {
  nextRun();
  nextCheck();
  showProgress(text, false);
}

async function start() {
  if (setup.asksTheSameAs(running)) return;
  const asked = running = setup.copy(), began = performance.now();
  nextCheck();
  showProblems(null);
  showProgress("Starting…", true);
  const event = await run(asked.request, nextRun(), news =>
    showProgress((news.state === "queued" ? "Waiting" : "Running") + (news.text ? ": " + news.text : "…"), true, news.done_share));
  if (!event) return;
  if (!event.result && !setup.asksTheSameAs(asked)) {
    return showProgress("The run from before your change has no result. Run again.", false);
  } else if (!event.result) {
    showProgress("No result.", false);
    showProblems(event);
    return byId("problems").scrollIntoView({block: "nearest"});
  }
  showProgress(`Done in ${((performance.now() - began) / 1000).toFixed(1)} s of wall time. All times below are simulated.`, false);
  shown = {setup: asked, result: event.result};
  const predicted = document.querySelector("#choices :checked");
  if (predicted && !byId("prediction").disabled) {
    byId("prediction").disabled = true;
    judge(asked, Number(predicted.value));
  } else {
    byId("verdict").replaceChildren();
  }
  showResult(asked, event.result);
  byId("stale").hidden = setup.asksTheSameAs(asked);
  writeLink();
  if (document.activeElement !== byId("text")) byId("result").scrollIntoView();
}

byId("console").onsubmit = event => {
  event.preventDefault();
  start();
};
byId("cancel").onclick = () => cancel("Cancelled.");
byId("text").oninput = edited;
byId("text").onchange = writeLink;
byId("restore").onclick = () => {
  // Typing it in leaves the edits within reach of Ctrl+Z.
  byId("text").focus();
  byId("text").select();
  document.execCommand("insertText", false, setup.lesson.scenario);
};
byId("look").onchange = () => {
  setup.look = shown.setup.look = byId("look").selectedIndex;
  writeLink();
  lookInside(shown.setup, shown.result);
};
byId("pin").onclick = () => {
  pin(String(shown.setup.query), writeLink);
  writeLink();
  document.querySelector("#pinned h2").focus({preventScroll: true});
  byId("pinned").scrollIntoView();
};
addEventListener("keydown", event => {
  if (setup && event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    start();
  } else if (event.key === "Escape" && !byId("cancel").disabled) {
    cancel("Cancelled.");
  }
});

if (catalogue.problems) {
  byId("trouble").replaceChildren(...problemViews(catalogue));
} else {
  listAll();
  addEventListener("hashchange", () => followLink(false));
  addEventListener("pageshow", event => event.persisted && followLink(false));
  followLink(true);
}
