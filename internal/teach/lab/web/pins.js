import {latest, runPatiently} from "./api.js";
import {comparisonViews} from "./compare.js";
import {byId, make, problemViews} from "./dom.js";
import {insideViews} from "./figures.js";
import {Setup} from "./setup.js";
import {findingView} from "./words.js";

const letters = [..."ABCDEF"];

// The first six are on show. Links may bring more, which wait their turn, and stay in the link.
let pins = [];
let onChange;

export const pinned = () => pins.map(pin => pin.query);

export function onPinsChange(handler) { onChange = handler; }

export function pin(query) {
  const known = pins.findIndex(pin => pin.query === query), isFull = pins.length >= letters.length;
  if (known >= letters.length) bringForward(pins[known]);
  else if (known < 0 && !isFull) arrange([...pins, new Pin(query)]);
  byId("pins-full").hidden = known >= 0 || !isFull;
  focusOnPins();
  byId("pinned").scrollIntoView();
}

// pinFromLink puts the link's pins before those that the tab has.
export function pinFromLink(queries) {
  const linked = [...new Set(queries)].map(query => pins.find(pin => pin.query === query) ?? new Pin(query));
  arrange([...new Set([...linked, ...pins])]);
}

const bringForward = pin => arrange([...new Set([pin, ...pins])]);

const focusOnPins = () => document.querySelector(pins.length > 0 ? "#pinned h2" : "section:not([hidden]) h1").focus({preventScroll: true});

function arrange(order) {
  pins = order;
  pins.forEach((pin, i) => pin.take(letters[i]));
  const waiting = pins.slice(letters.length);
  byId("pinned").hidden = pins.length === 0;
  byId("pins-full").hidden = true;
  byId("cards").replaceChildren(...pins.slice(0, letters.length).map(pin => pin.card));
  byId("waiting").replaceChildren(...waiting.map(pin => pin.line));
  byId("pins-waiting").hidden = waiting.length === 0;
  byId("pins-count").textContent = waiting.length === 0 ? "" : `There are ${pins.length} pins, and six are shown. The others are kept below, and in the link.`;
  compare();
  onChange();
}

const compare = () => byId("compared").replaceChildren(...comparisonViews(pins.slice(0, letters.length)));

class Pin {
  constructor(query) {
    this.query = query;
    this.nextRun = latest();
    this.badge = make("span", {className: "badge"});
    this.card = make("article", {}, "Running…");
    this.line = make("li");
    this.described = this.describe();
  }

  // take gives it a letter, or none if it is to wait. Only a pin on show is run.
  take(letter) {
    this.letter = letter;
    this.badge.textContent = letter ?? "";
    if (letter) this.filled ??= this.fill(this.nextRun());
  }

  button(text, action) {
    return make("button", {type: "button", onclick: () => { action(); focusOnPins(); }}, text);
  }

  unpinButton() {
    return this.button("Unpin", () => {
      this.nextRun();
      arrange(pins.filter(pin => pin !== this));
    });
  }

  async describe() {
    const opened = await Setup.open(new URLSearchParams(this.query)), setup = this.setup = opened instanceof Setup ? opened : null;
    const title = () => setup ? make("a", {href: "#" + setup.query}, setup.lesson.title) : "This lab does not have that run";
    this.line.append(make("span", {}, title(), ["", ...setup?.changes ?? []].join(" · ")), this.button("Show", () => bringForward(this)), this.unpinButton());
    this.card.replaceChildren(make("div", {className: "heading"}, make("h3", {}, this.badge, title()), this.unpinButton()),
      make("ul", {}, (setup?.settings ?? []).map(line => make("li", {}, line))), this.words = make("div", {}, setup && "Running…"), this.pictures = make("div"));
  }

  // fill runs the setup again, which the server answers from memory.
  async fill(signal) {
    this.card.ariaBusy = true;
    await this.described;
    const {setup} = this, event = setup && await runPatiently(setup.request, signal), result = this.result = event?.result;
    if (event) this.words.replaceChildren(...result ? [findingView(result)] : problemViews(event));
    compare();
    const inside = result?.runs.length > 1 ? await runPatiently({...setup.request, run: setup.runOf(result)}, signal) : event;
    if (result && inside) {
      this.pictures.replaceChildren(inside === event ? "" : make("h3", {}, result.runs[setup.runOf(result)]),
        ...inside.result ? insideViews(inside.result).slice(0, 2) : problemViews(inside));
    }
    this.card.ariaBusy = false;
    // Leaving the page cancels the runs, and the browser may bring the page back.
    if (signal.aborted) this.filled = null;
  }
}
