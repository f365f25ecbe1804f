import {make} from "./dom.js";
import {mapView} from "./machine.js";
import {findingView} from "./words.js";

// figureView shows the SVG as an image, in which nothing can run. The style sheet picks the form that suits the room.
function figureView(figure, result) {
  const image = (className, svg) => make("img", {className, alt: figure.title, src: "data:image/svg+xml," + encodeURIComponent(svg)});
  return make("figure", {className: figure.name}, image("wide", figure.svg),
    make("h3", {className: "narrow"}, figure.title), image("narrow", result.narrow_figures[figure.name]),
    figure.caption && make("figcaption", {}, figure.caption));
}

export const sweepViews = result => result.runs.length > 1 ? (result.figures ?? []).map(figure => figureView(figure, result)) : [];

// insideViews puts the machine first, and the timeline next. A machine that stayed idle gets only a line, at the end.
export function insideViews(result) {
  const order = ["tree", "dpus", "machine", "timeline", "tasklets", "critical-path", "busiest-links"];
  const placeOf = figure => order.includes(figure.name) ? order.indexOf(figure.name) : order.length;
  const mapOf = figure => [result.loads, ...result.maps ?? []].find(map => map?.name === figure.name);
  const idle = result.maps?.find(map => map.name === "machine");
  const figures = (result.figures ?? []).filter(figure => figure.name !== idle?.name).sort((a, b) => placeOf(a) - placeOf(b));
  if (figures.length === 0) return [findingView(result)];
  const views = figures.map(figure => mapOf(figure) ? mapView({...mapOf(figure), caption: figure.caption}) : figureView(figure, result));
  return idle ? [...views, make("p", {className: "aside"}, "The machine is not drawn. " + idle.lead)] : views;
}
