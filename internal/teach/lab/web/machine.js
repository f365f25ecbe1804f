import {make} from "./dom.js";

// machineView draws the machine with the load of its links, over the whole run or in one interval of it.
export function machineView(map) {
  const parts = [...map.cells, ...map.edges ?? []];
  const loads = new Map(parts.map(part => [part, Uint8Array.from(atob(part.load_percent ?? ""), c => c.charCodeAt(0))]));
  const intervals = parts.reduce((most, part) => Math.max(most, loads.get(part).length), 1);
  const canvas = make("canvas", {role: "img", ariaLabel: map.title});
  const slider = make("input", {type: "range", min: 0, max: intervals, value: 0, ariaLabel: "Virtual time"});
  const play = make("button", {type: "button", className: "play"}, "Play");
  const reading = make("output", {ariaLive: "off"});

  function show() {
    const at = slider.valueAsNumber; // 0 stands for the whole run
    const share = part => at === 0 ? part.busy_share : (loads.get(part)[at - 1] ?? 0) / 100;
    const when = at === 0 ? "Mean of the whole run" : `From ${timeText((at - 1) * map.step_ps)} to ${timeText(Math.min(at * map.step_ps, map.length_ps))}`;
    const busiest = map.cells.reduce((most, cell) => Math.max(most, share(cell)), 0);
    slider.ariaValueText = reading.value = `${when}: the busiest link is ${Math.round(100 * busiest)}% busy`;
    draw(canvas, map, share);
  }

  let timer;
  function stop() {
    timer = clearInterval(timer);
    play.textContent = "Play";
  }
  function advance() {
    const ended = slider.valueAsNumber === intervals;
    slider.value = ended ? 0 : slider.valueAsNumber + 1;
    show();
    if (ended || !canvas.isConnected) stop();
  }
  play.onclick = () => {
    if (timer) return stop();
    if (slider.valueAsNumber === intervals) slider.value = 0;
    play.textContent = "Pause";
    timer = setInterval(advance, 6000 / intervals);
  };
  slider.oninput = () => { stop(); show(); };
  show();

  const key = (name, text) => map.cells.some(cell => cell[name]) && make("span", {className: name}, text);
  return make("figure", {className: "machine"}, make("h3", {}, map.title),
    make("div", {className: "player"}, play, slider), reading,
    make("div", {className: "keys aside"}, "idle", make("span", {className: "scale"}), "100% busy", key("aggregator", "aggregator"), key("gateway", "bridge or LNET router")),
    canvas, make("figcaption", {}, map.caption));
}

function timeText(picoseconds) {
  const [unit, size] = [["s", 1e12], ["ms", 1e9], ["µs", 1e6], ["ns", 1e3]].find(([, size]) => picoseconds >= size) ?? ["ps", 1];
  return picoseconds === 0 ? "0" : `${Number((picoseconds / size).toPrecision(4))} ${unit}`;
}

// shade is the report's scale, from light at 0 to dark at 1.
function shade(share) {
  const stops = [[232, 238, 245], [150, 198, 226], [52, 128, 189], [8, 40, 95]];
  const at = Math.min(share, 1) * (stops.length - 1), low = Math.min(Math.floor(at), stops.length - 2);
  return `rgb(${stops[low].map((value, i) => Math.round(value + (at - low) * (stops[low + 1][i] - value)))})`;
}

function draw(canvas, map, share) {
  const width = 1600, tallest = 1000, largestCell = 90, headroom = 44;
  const extent = axis => map.cells.reduce((most, cell) => Math.max(most, cell[axis] + 1), 1);
  const size = Math.min(largestCell, width / extent("x"), tallest / extent("y"));
  Object.assign(canvas, {width, height: size * extent("y") + headroom});
  const pen = canvas.getContext("2d"), centre = cell => [size * (cell.x + 0.5), headroom + size * (cell.y + 0.5)];
  // Where lines cross, the busier is on top.
  for (const edge of [...map.edges ?? []].sort((a, b) => share(a) - share(b))) {
    Object.assign(pen, share(edge) > 0 ? {strokeStyle: shade(share(edge)), lineWidth: Math.max(size / 4, 2)} : {strokeStyle: "#cfd6df", lineWidth: 1.5});
    pen.beginPath();
    pen.moveTo(...centre(map.cells[edge.from]));
    pen.lineTo(...centre(map.cells[edge.to]));
    pen.stroke();
  }
  for (const cell of map.cells) {
    const [x, y] = centre(cell), square = [x - size * 0.45, y - size * 0.45, size * 0.9, size * 0.9];
    Object.assign(pen, {fillStyle: cell.unused ? "#fff" : shade(share(cell)), strokeStyle: "#b9c2cd", lineWidth: Math.min(size / 16, 1.5)});
    pen.fillRect(...square);
    pen.strokeRect(...square);
  }
  for (const cell of map.cells) {
    if (cell.gateway) mark(pen, centre(cell), Math.max(size * 0.55, 6), 3, "#c2185b");
    if (cell.aggregator) mark(pen, centre(cell), Math.max(size * (cell.gateway ? 0.2 : 0.34), 5), 24, "#e69f00");
  }
  Object.assign(pen, {fillStyle: "#1c2430", font: `${Math.min(Math.max(size * 1.2, 14), 28)}px system-ui, sans-serif`, textBaseline: "bottom"});
  for (const label of map.labels ?? []) pen.fillText(label.text, size * label.x, headroom + size * label.y);
}

function mark(pen, [x, y], radius, corners, colour) {
  pen.beginPath();
  for (let i = 0; i < corners; i++) pen.lineTo(x + radius * Math.sin(2 * Math.PI * i / corners), y - radius * Math.cos(2 * Math.PI * i / corners));
  pen.closePath();
  Object.assign(pen, {fillStyle: colour, strokeStyle: "#fff", lineWidth: 3});
  pen.stroke();
  pen.fill();
}
