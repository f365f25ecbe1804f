import {latest, runPatiently} from "./api.js";
import {byId, make, problemViews} from "./dom.js";
import {Setup} from "./setup.js";
import {findingView, insideViews, tableView} from "./views.js";

const mostPins = 6;

const pins = new Map(); // from a setup's query to its card

export const pinned = () => [...pins.keys()];

export function pin(query, onChange) {
  if (pins.has(query)) return;
  byId("pins-full").hidden = pins.size < mostPins;
  if (pins.size >= mostPins) return;
  const nextRun = latest();
  const card = make("article", {}, "Running…");
  const unpin = make("button", {type: "button"}, "Unpin");
  unpin.onclick = () => {
    nextRun();
    byId("pins-full").hidden = true;
    pins.delete(query);
    card.remove();
    byId("pinned").hidden = pins.size === 0;
    onChange();
  };
  pins.set(query, card);
  byId("pins").append(card);
  byId("pinned").hidden = false;
  fill(card, new URLSearchParams(query), unpin, nextRun());
}

// fill runs the setup again, which the server answers from memory.
async function fill(card, query, unpin, signal) {
  const setup = await Setup.open(query);
  const heading = title => make("div", {className: "heading"}, make("h3", {}, title), unpin);
  if (!(setup instanceof Setup)) return card.replaceChildren(heading("This lab does not have that run"));
  const top = [heading(make("a", {href: "#" + setup.query}, setup.lesson.title)), make("ul", {}, setup.settings.map(line => make("li", {}, line)))];
  card.replaceChildren(...top, "Running…");
  const event = await runPatiently(setup.request, signal), result = event?.result;
  const inside = result?.runs.length > 1 ? await runPatiently({...setup.request, run: setup.runOf(result)}, signal) : event;
  if (!inside) return;
  if (!result) return card.replaceChildren(...top, make("div", {}, problemViews(event)));
  card.replaceChildren(...top, findingView(result), tableView(result), make("div", {},
    inside !== event && make("h3", {}, result.runs[setup.runOf(result)]), inside.result ? insideViews(inside.result).slice(0, 2) : problemViews(inside)));
}
