import {make, withWidth} from "./dom.js";
import {linkFinder} from "./finder.js";
import {drawMap, shade} from "./map.js";
import {playerView} from "./player.js";
import {percent, timeText} from "./units.js";

// mapView shows a machine, a tree or DPUs. If the map has loads over time, a slider picks the whole run or one interval of it.
export function mapView(map) {
  const strips = map.strips ?? [], parts = [...map.cells, ...map.edges ?? [], ...strips.flatMap(strip => strip.cells)];
  const loads = new Map(parts.map(part => [part, Uint8Array.from(atob(part.load_percent ?? ""), c => c.charCodeAt(0))]));
  const intervals = parts.reduce((most, part) => Math.max(most, loads.get(part).length), 1);
  const canvas = make("canvas", {role: "img", ariaLabel: map.title}), reading = make("output", {ariaLive: "off"}), stripRows = make("div", {className: "strips aside"});
  const player = playerView(intervals, show), finder = linkFinder(map, show);
  let width = 0;

  function show() {
    const at = player.slider.valueAsNumber; // 0 stands for the whole run
    const share = part => at === 0 ? part.busy_share : (loads.get(part)[at - 1] ?? 0) / 100;
    const when = at === 0 ? "Mean of the whole run" : `From ${timeText((at - 1) * map.step_ps)} to ${timeText(Math.min(at * map.step_ps, map.length_ps))}`;
    player.slider.ariaValueText = reading.value = `${when}: ${busiestText(map, share)}`;
    stripRows.replaceChildren(...strips.flatMap(strip => stripViews(strip, share, at === 0)));
    if (width > 0) drawMap(canvas, width, map, share, finder.found());
  }

  const picture = withWidth(canvas, room => {
    width = room;
    show();
  });
  show();
  return make("figure", {className: "map"}, make("h3", {}, map.title), map.lead && make("p", {className: "lead"}, map.lead),
    map.step_ps > 0 && [player.view, reading], keysView(map, parts), picture, stripRows, finder.view, make("figcaption", {}, map.caption));
}

const most = (cells, share) => cells.reduce((most, cell) => Math.max(most, share(cell)), 0);

// busiestText leads with whatever is busier than the links.
function busiestText(map, share) {
  const ofLinks = most(map.cells, share), [strip] = (map.strips ?? []).toSorted((a, b) => most(b.cells, share) - most(a.cells, share));
  if (!strip || most(strip.cells, share) <= ofLinks) return `the busiest link is ${percent(ofLinks)} busy`;
  return `the busiest ${strip.class} is ${percent(most(strip.cells, share))} busy, and the busiest link ${percent(ofLinks)}`;
}

const faultSigns = {down: "✕", slow: "╱"};

function stripViews(strip, share, isWholeRun) {
  const cells = strip.cells.map((cell, i) => {
    const view = make("span", {title: cell.name, className: strip.is_limit && i === strip.busiest ? "limit" : ""}, cell.fault && make("b", {}, faultSigns[cell.fault]));
    view.style.background = shade(share(cell));
    return view;
  });
  const busiest = isWholeRun ? strip.cells[strip.busiest].name : "the busiest";
  return [make("span", {}, `${strip.class} × ${strip.count}`), make("span", {className: "cells"}, cells), make("span", {}, `${busiest}: ${percent(most(strip.cells, share))}`)];
}

function keysView(map, parts) {
  const key = (className, sign, text, has) => parts.some(has) && make("span", {className: "key"}, make("b", {className, ariaHidden: "true"}, sign), " " + text);
  const faultKey = fault => key("fault", faultSigns[fault],
    map.cells.some(cell => cell.fault === fault && !cell.cable) ? fault + " (on a router's corner: one of its links)" : fault, part => part.fault === fault);
  return make("div", {className: "keys aside"}, "idle", make("span", {className: "scale"}), "100% busy",
    key("aggregator", "●", "aggregator", part => part.aggregator), key("gateway", "▲", "bridge or LNET router", part => part.gateway),
    key("limit", "▢", "the limit", part => part.has_limit), key("fault", "◇", "slow node", part => part.slow_node), faultKey("down"), faultKey("slow"), key("", "□", "unused", part => part.unused));
}
