// This file follows links, and keeps the link and the notebook up to date with the student's work.
import {get, latest} from "./api.js";
import {benchWork, closeBench, openBench, start} from "./bench.js";
import {byId, problemViews} from "./dom.js";
import {showHeading, showHome} from "./home.js";
import {onPinsChange, pinFromLink, pinned} from "./pins.js";
import {placeOnPage, returnTo} from "./place.js";
import {Setup} from "./setup.js";
import {keepLatestWork, latestWork, Visit} from "./visit.js";

const catalogue = await get("catalogue");
const nextPage = latest();
let visit = null; // null between pages, and for a link that failed to open, which may hold the only copy of an edit
let setup = null;
let isWhole = false; // the page has all that it had when it was left
let runsOnArrival = false;

async function followLink(isFirst) {
  keepWork();
  visit = null;
  const arriving = new Visit(), link = new URLSearchParams(location.hash.slice(1)), signal = nextPage();
  // The notebook may have a few more keystrokes than the link.
  const opened = await Setup.open(arriving.work?.link ? new URLSearchParams(arriving.work.link) : link);
  if (signal.aborted) return;
  closeBench();
  setup = opened instanceof Setup ? opened : null;
  byId("trouble").replaceChildren(...opened?.problems ? problemViews(opened) : []);
  byId("home").hidden = setup !== null;
  byId("bench").hidden = setup === null;
  showHeading(catalogue, setup);
  // Back and Forward leave the pins as they are.
  pinFromLink(isFirst || arriving.isNew ? link.getAll("pin") : []);
  const work = arriving.work ?? workToResume();
  [visit, isWhole] = [opened?.problems ? null : arriving, false];
  const whole = setup ? openBench(setup, work, writeLink) : showHome(catalogue);
  writeLink();
  scrollTo(0, 0);
  document.querySelector("section:not([hidden]) h1").focus({preventScroll: true});
  if (runsOnArrival && setup) start();
  runsOnArrival = false;
  await whole;
  if (work?.place) await returnTo(work.place, signal);
  if (!signal.aborted) isWhole = true;
}

// workToResume brings a result back with its settings, but starts at the top of the page.
function workToResume() {
  const work = setup && latestWork(setup.kind, setup.lesson.name);
  return work?.link === String(setup?.query) ? work : null;
}

function writeLink() {
  const query = setup?.query ?? new URLSearchParams();
  pinned().forEach(pinned => query.append("pin", pinned));
  visit?.writeLink(query);
  keepWork();
}

function keepWork() {
  if (!visit) return;
  const work = setup ? benchWork() : {};
  if (setup) keepLatestWork(setup.kind, setup.lesson.name, work);
  visit.keep({...work, place: isWhole || scrollY > 0 ? placeOnPage() : visit.work?.place});
}

// The settings of the question get an entry of their own, so that Back returns to the student's.
byId("as-asked").onclick = () => {
  if (setup.isAsWritten) return start();
  runsOnArrival = true;
  location.hash = setup.asWritten().query;
};

if (catalogue.problems) {
  byId("trouble").replaceChildren(...problemViews(catalogue));
} else {
  onPinsChange(writeLink);
  addEventListener("hashchange", () => followLink(false));
  addEventListener("pagehide", keepWork);
  addEventListener("pageshow", event => event.persisted && followLink(false));
  followLink(true);
}
