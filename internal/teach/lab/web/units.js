// These are the units of the report's tables, from small to large, in the base units of a cell's order.
const families = [
  {ps: 1e-12, ns: 1e-9, µs: 1e-6, ms: 1e-3, s: 1},
  {"B/s": 1, "kB/s": 1e3, "MB/s": 1e6, "GB/s": 1e9, "TB/s": 1e12},
  {B: 1, kB: 1e3, MB: 1e6, GB: 1e9, TB: 1e12},
  {µJ: 1e-6, mJ: 1e-3, J: 1, kJ: 1e3},
];

export const familyOf = unit => families.find(family => Object.hasOwn(family, unit));

function unitFor(family, value) {
  const units = Object.entries(family);
  return units.findLast(([, size]) => size <= (value || 1)) ?? units[0];
}

// sharedFormat picks one unit for some values, in which the least has three digits.
export function sharedFormat(family, values) {
  const least = values.reduce((least, value) => value > 0 && !(least < value) ? value : least, NaN);
  const [unit, size] = unitFor(family, least);
  const digits = least ? Math.min(Math.max(0, 2 - Math.floor(Math.log10(least / size))), 6) : 0;
  const numbers = new Intl.NumberFormat("en", {minimumFractionDigits: digits, maximumFractionDigits: digits});
  return {unit, write: value => numbers.format(value / size)};
}

export function timeText(picoseconds) {
  const [unit, size] = unitFor(families[0], picoseconds / 1e12);
  return picoseconds === 0 ? "0" : `${Number((picoseconds / 1e12 / size).toPrecision(4))} ${unit}`;
}

export const percent = share => share > 0 && share < 0.005 ? "under 1%" : `${Math.round(100 * share)}%`;
