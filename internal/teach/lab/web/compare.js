import {make} from "./dom.js";
import {tableView} from "./table.js";
import {familyOf, sharedFormat} from "./units.js";

// comparisonViews puts the pins of each lesson or scenario into one table. A column has the same unit in all the tables.
export function comparisonViews(pins) {
  const tables = pins.filter(pin => pin.result?.rows).map(pin => ({...pin, columns: columnsOf(pin.result)}));
  const formats = sharedFormats(tables.flatMap(table => table.columns));
  const subjectOf = table => `${table.setup.kind} ${table.setup.lesson.name}`;
  return [...new Set(tables.map(subjectOf))].flatMap(subject => {
    const alike = tables.filter(table => subjectOf(table) === subject), columns = unionOf(alike), {title} = alike[0].setup.lesson;
    const header = columns.map(({key, heading, name, numeric}) => ({text: formats.has(key) ? `${name} (${formats.get(key).unit})` : heading, numeric}));
    const groups = alike.map(table => ({title: titleOf(table, alike), rows: rowsOf(table, columns, formats)}));
    return [make("h3", {}, title), tableView("Pinned runs of " + title, header, groups)];
  });
}

// columnsOf finds the unit of a measured column in its heading or in its cells. Swept values stay as they were typed.
function columnsOf(result) {
  return result.header.map(({text: heading, numeric}, i) => {
    const cells = result.rows.map(row => row[i]), [, stem, unit] = heading.match(/^(.*) \((.*)\)$/) ?? [];
    const name = familyOf(unit) ? stem : heading;
    const family = familyOf(unit) ?? familyOf(cells.find(cell => cell.text)?.text.split(" ")[1]);
    const isSwept = result.swept.includes(heading), isMeasured = family && !isSwept && cells.every(cell => !cell.text || cell.order);
    return {key: JSON.stringify([name, isSwept, isMeasured && Object.keys(family)]), heading, name, numeric, cells, family: isMeasured && family};
  });
}

function sharedFormats(columns) {
  const valuesOf = key => columns.filter(column => column.key === key).flatMap(column => column.cells.map(cell => Number(cell.order)));
  return new Map(columns.filter(column => column.family).map(({key, family}) => [key, sharedFormat(family, valuesOf(key))]));
}

// unionOf puts a column that only some tables have after the one that it follows there.
function unionOf(tables) {
  const union = [];
  for (const {columns} of tables) {
    let at = -1;
    for (const column of columns) {
      const known = union.findIndex(other => other.key === column.key);
      if (known < 0) union.splice(++at, 0, column);
      else at = known;
    }
  }
  return union;
}

function rowsOf(table, columns, formats) {
  const own = new Map(table.columns.map(column => [column.key, column.cells]));
  return table.result.rows.map((_, row) => columns.map(({key, numeric}) => {
    const cell = own.get(key)?.[row];
    return {text: cell?.text && formats.has(key) ? formats.get(key).write(Number(cell.order)) : cell?.text ?? "", numeric};
  }));
}

// titleOf names a pin by the settings in which it differs from the others.
function titleOf(table, alike) {
  const own = table.setup.settings.filter(line => !alike.every(other => other.setup.settings.includes(line)));
  return [`Pin ${table.letter}`, ...own, ...table.result.unfinished ? ["some runs did not finish"] : []].join(" · ");
}
