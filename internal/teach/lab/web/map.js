const colours = {ink: "#1c2430", faint: "#cfd6df", rim: "#b9c2cd", aggregator: "#e69f00", gateway: "#c2185b", fault: "#d7191c", accent: "#d55e00"};

// shade is the report's scale, from light at 0 to dark at 1.
export function shade(share) {
  const stops = [[232, 238, 245], [150, 198, 226], [52, 128, 189], [8, 40, 95]];
  const at = Math.min(share, 1) * (stops.length - 1), low = Math.min(Math.floor(at), stops.length - 2);
  return `rgb(${stops[low].map((value, i) => Math.round(value + (at - low) * (stops[low + 1][i] - value)))})`;
}

// drawMap draws at the width at which the canvas is shown, so that letters have the same size on any screen.
export function drawMap(canvas, width, map, share, framedLink) {
  const tallest = 520, largestCell = 36, headroom = 18, edge = 3;
  const extent = axis => map.cells.reduce((most, cell) => Math.max(most, cell[axis] + 1), 1);
  const size = Math.min(largestCell, (width - 2 * edge) / extent("x"), tallest / extent("y"));
  Object.assign(canvas, {width: Math.round(width * devicePixelRatio), height: Math.round((size * extent("y") + headroom + edge) * devicePixelRatio)});
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const corner = ({x, y}) => [edge + size * x, headroom + size * y];
  const sheet = {pen, size, width, map, share, corner, centre: i => corner(map.cells[i]).map(at => at + size / 2)};
  drawEdges(sheet);
  drawCells(sheet);
  drawMarks(sheet);
  drawLabels(sheet);
  if (framedLink) frame(sheet, framedLink);
}

function trace(pen, points) {
  pen.beginPath();
  points.forEach(point => pen.lineTo(...point));
}

function drawEdges({pen, size, map, share, centre}) {
  // Where lines cross, the busier is on top.
  for (const edge of (map.edges ?? []).toSorted((a, b) => share(a) - share(b))) {
    const from = centre(edge.from), to = centre(edge.to), isLong = Math.hypot(from[0] - to[0], from[1] - to[1]) > 2 * size;
    const isBusy = share(edge) > 0, isDown = !isBusy && edge.fault === "down";
    pen.strokeStyle = isBusy ? shade(share(edge)) : isDown ? colours.fault : colours.faint;
    pen.lineWidth = isBusy ? Math.min(Math.max(size / 4, 1), isLong ? 2 : Infinity) : 0.7;
    pen.setLineDash(isDown ? [2, 2] : []);
    trace(pen, [from, to]);
    pen.stroke();
  }
  pen.setLineDash([]);
}

const square = ([x, y], half) => [x - half, y - half, 2 * half, 2 * half];

function drawCells({pen, size, map, share, centre}) {
  const darkShade = 0.55;
  Object.assign(pen, {font: "10px system-ui, sans-serif", textAlign: "center", textBaseline: "middle"});
  map.cells.forEach((cell, i) => {
    const face = square(centre(i), size * (cell.cable ? 0.3 : 0.45));
    Object.assign(pen, {fillStyle: cell.unused ? "#fff" : shade(share(cell)), strokeStyle: colours.rim, lineWidth: Math.min(size / 16, 0.7)});
    pen.fillRect(...face);
    pen.strokeRect(...face);
    pen.fillStyle = share(cell) > darkShade ? "#fff" : colours.ink;
    if (size >= 20 && cell.name && pen.measureText(cell.name).width <= face[2]) pen.fillText(cell.name, ...centre(i));
  });
}

function drawMarks({pen, size, map, centre}) {
  const small = Math.min(Math.max(size * 0.25, 2), 5);
  for (const edge of map.edges ?? []) {
    if (edge.fault) markFault(pen, centre(edge.from).map((at, axis) => (at + centre(edge.to)[axis]) / 2), small, edge.fault);
  }
  map.cells.forEach((cell, i) => {
    const [x, y] = centre(i), aside = cell.cable ? 0 : size * 0.35;
    if (cell.gateway) fillOnWhite(pen, polygon([x, y], Math.max(size * 0.55, 3), 3), colours.gateway);
    if (cell.aggregator) fillOnWhite(pen, polygon([x, y], Math.max(size * (cell.gateway ? 0.2 : 0.34), 2.5), 24), colours.aggregator);
    if (cell.has_limit) strokeOnWhite(pen, box([x, y], Math.max(size * 0.62, 3)), colours.accent);
    if (cell.slow_node) strokeOnWhite(pen, polygon([x, y], Math.max(size * 0.75, 5), 4), colours.fault);
    if (cell.fault) markFault(pen, [x + aside, y - aside], small, cell.fault);
  });
}

const polygon = ([x, y], radius, corners) => Array.from({length: corners + 1}, (_, i) =>
  [x + radius * Math.sin(2 * Math.PI * i / corners), y - radius * Math.cos(2 * Math.PI * i / corners)]);

const box = ([x, y], half) => [[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]].map(([dx, dy]) => [x + dx * half, y + dy * half]);

function markFault(pen, [x, y], half, fault) {
  const slash = [[x - half, y + half], [x + half, y - half]];
  strokeOnWhite(pen, fault === "down" ? [...slash, [x, y], [x - half, y - half], [x + half, y + half]] : slash, colours.fault, Math.min(half / 2, 1.8));
}

function fillOnWhite(pen, points, colour) {
  trace(pen, points);
  Object.assign(pen, {fillStyle: colour, strokeStyle: "#fff", lineWidth: 1.5});
  pen.stroke();
  pen.fill();
}

function strokeOnWhite(pen, points, colour, thickness = 1.8) {
  trace(pen, points);
  Object.assign(pen, {strokeStyle: "#fff", lineWidth: 2 * thickness}).stroke();
  Object.assign(pen, {strokeStyle: colour, lineWidth: thickness}).stroke();
}

// drawLabels leaves out a label that would run into an earlier one.
function drawLabels({pen, width, map, corner}) {
  const height = 11, drawn = [];
  Object.assign(pen, {fillStyle: colours.ink, strokeStyle: "#fff", lineWidth: 2, lineJoin: "round", font: `${height}px system-ui, sans-serif`, textAlign: "left", textBaseline: "bottom"});
  for (const label of map.labels ?? []) {
    const [left, y] = corner(label), right = left + pen.measureText(label.text).width;
    if (right > width || drawn.some(other => Math.abs(other.y - y) < height && left < other.right + 4 && other.left < right + 4)) continue;
    drawn.push({left, right, y});
    pen.strokeText(label.text, left, y);
    pen.fillText(label.text, left, y);
  }
}

// frame marks the two routers of a link, with an arrow from the one to the other.
function frame({pen, size, centre}, link) {
  const from = centre(link.from), to = centre(link.to), half = Math.max(size * 0.52, 3);
  const length = Math.hypot(to[0] - from[0], to[1] - from[1]), [dx, dy] = to.map((at, axis) => (at - from[axis]) / length);
  const point = (along, across) => [from[0] + along * dx - across * dy, from[1] + along * dy + across * dx];
  Object.assign(pen, {strokeStyle: colours.accent, lineWidth: 2});
  [from, to].forEach(at => pen.strokeRect(...square(at, half)));
  if (length < 2 * half + 4) return;
  const tip = length - half, head = Math.min(7, tip - half);
  strokeOnWhite(pen, [point(half, 0), point(tip, 0), point(tip - head, head / 2), point(tip, 0), point(tip - head, -head / 2)], colours.accent);
}
