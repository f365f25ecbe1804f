import {make, paragraphs} from "./dom.js";

export function findingView(result) {
  const reason = result.reason && make("p", {className: "reason"}, make("b", {}, "The reason: "), result.reason);
  return make("div", {}, make("div", {className: "finding"}, paragraphs(result.findings), reason),
    result.failed?.length > 0 && make("div", {className: "problem"}, paragraphs(result.failed)));
}

// footnoteViews leaves out what the reason has said.
export const footnoteViews = result => [result.machine, result.caution, result.footnotes, result.notes].flat()
  .filter(note => note && !result.reason.includes(note))
  .map(note => make("li", {className: note.includes("\n") ? "block" : ""}, note));
