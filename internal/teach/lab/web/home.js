import {byId, make, paragraphs} from "./dom.js";
import {linkTo} from "./visit.js";

export function showHome(catalogue) {
  const link = (kind, entry, text) => make("a", {href: linkTo(kind, entry.name)}, text);
  byId("lessons").replaceChildren(...catalogue.lessons.map(entry => make("li", {}, link("lesson", entry, entry.title))));
  byId("scenarios").replaceChildren(...catalogue.scenarios.map(entry =>
    make("li", {}, link("scenario", entry, entry.name), make("span", {className: "aside"}, entry.title))));
}

// showHeading names a lesson or a scenario, and links to the next lesson. Without a setup, it takes those links away.
export function showHeading(catalogue, setup) {
  const place = setup?.kind === "lesson" ? catalogue.lessons.findIndex(entry => entry.name === setup.lesson.name) : -1;
  const next = place >= 0 && catalogue.lessons[place + 1];
  for (const link of document.querySelectorAll(".next")) Object.assign(link, {hidden: !next, href: next ? linkTo("lesson", next.name) : ""});
  document.title = (setup ? setup.lesson.title + " · " : "") + "hpcsim lab";
  if (!setup) return;
  byId("kind").textContent = place >= 0 ? `Lesson ${place + 1} of ${catalogue.lessons.length}` : "Scenario " + setup.lesson.name;
  byId("title").textContent = setup.lesson.title;
  byId("question").replaceChildren(...paragraphs(setup.lesson.question));
}
