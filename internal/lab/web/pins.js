import {run} from "./api.js";
import {byId, make, problemViews} from "./dom.js";
import {Setup} from "./setup.js";
import {findingView, insideViews, tableView} from "./views.js";

export const mostPins = 6;

const pins = new Map(); // from a setup's query to its card

export const pinned = () => [...pins.keys()];

export function pin(query, onChange) {
  if (pins.has(query) || pins.size >= mostPins) return;
  const card = make("article", {}, "Running…");
  const unpin = make("button", {type: "button"}, "Unpin");
  unpin.onclick = () => {
    pins.delete(query);
    card.remove();
    byId("pinned").hidden = pins.size === 0;
    onChange();
  };
  pins.set(query, card);
  byId("pins").append(card);
  byId("pinned").hidden = false;
  fill(card, new URLSearchParams(query), unpin);
}

// fill runs the setup again, which the server answers from memory.
async function fill(card, query, unpin) {
  const setup = await Setup.open(query);
  const heading = title => make("div", {className: "heading"}, make("h3", {}, title), unpin);
  if (!(setup instanceof Setup)) return card.replaceChildren(heading("This lab does not have that run"));
  const top = [heading(make("a", {href: "#" + setup.query}, setup.lesson.title)), make("ul", {}, setup.settings.map(line => make("li", {}, line)))];
  card.replaceChildren(...top, "Running…");
  const {result, ...event} = await run(setup.request);
  if (!result) return card.replaceChildren(...top, make("div", {}, problemViews(event)));
  const inside = result.runs.length > 1 ? (await run({...setup.request, run: setup.runOf(result)})).result : result;
  card.replaceChildren(...top, findingView(result), tableView(result),
    make("div", {}, inside !== result && make("h3", {}, result.runs[setup.runOf(result)]), inside && insideViews(inside).slice(0, 2)));
}
