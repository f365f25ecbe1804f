import {make, paragraphs} from "./dom.js";
import {machineView} from "./machine.js";

export function findingView(result) {
  const failed = (result.failed ?? []).map(line => make("p", {}, line));
  return make("div", {}, make("div", {className: "finding"}, paragraphs(result.findings)), failed.length > 0 && make("div", {className: "problem"}, failed));
}

export function tableView(result) {
  const row = (tag, cells) => make("tr", {}, cells.map(cell => make(tag, {className: cell.numeric ? "number" : ""}, cell.text)));
  return make("div", {className: "scroll", tabIndex: 0, role: "region", ariaLabel: "Table of results"}, result.rows && make("table", {},
    make("thead", {}, row("th", result.header)), make("tbody", {}, result.rows.map(cells => row("td", cells)))));
}

// figureView shows the SVG as an image, in which nothing can run.
function figureView(figure) {
  return make("figure", {className: figure.name},
    make("img", {alt: figure.title, src: "data:image/svg+xml," + encodeURIComponent(figure.svg)}),
    figure.caption && make("figcaption", {}, figure.caption));
}

export const sweepViews = result => result.runs.length > 1 ? (result.figures ?? []).map(figureView) : [];

export const footnoteViews = result => [result.machine, result.caution, result.footnotes, result.notes].flat().filter(Boolean)
  .map(note => make("li", {className: note.includes("\n") ? "block" : ""}, note));

// insideViews puts the machine first, and the timeline next.
export function insideViews(result) {
  const order = ["tree", "dpus", "machine", "timeline", "tasklets", "critical-path", "busiest-links"];
  const isIdle = figure => figure.name === "machine" && !result.loads;
  const figures = (result.figures ?? []).filter(figure => order.includes(figure.name) && !isIdle(figure)).sort((a, b) => order.indexOf(a.name) - order.indexOf(b.name));
  if (figures.length === 0) return [findingView(result)];
  return figures.map(figure => figure.name === result.loads?.name ? machineView(result.loads) : figureView(figure));
}
