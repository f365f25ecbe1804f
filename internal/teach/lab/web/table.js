import {make, withWidth} from "./dom.js";

// tableView shows groups of rows, each under its title if it has one. No column is ever cut off:
// a table that is too wide gets tighter, and then sets the cells of each row under each other.
export function tableView(label, header, groups) {
  const classOf = cell => cell.numeric ? "number" : "";
  const cellView = (cell, i) => {
    const view = make("td", {className: classOf(cell)}, cell.text);
    view.dataset.column = header[i].text;
    return view;
  };
  const groupView = group => make("tbody", {},
    group.title && make("tr", {className: "group"}, make("th", {scope: "rowgroup", colSpan: header.length}, group.title)),
    group.rows.map(cells => make("tr", {}, cells.map(cellView))));
  const table = make("table", {},
    make("thead", {}, make("tr", {}, header.map(cell => make("th", {scope: "col", className: classOf(cell)}, cell.text)))), groups.map(groupView));
  const box = make("div", {className: "scroll", tabIndex: 0, role: "region", ariaLabel: label}, table);
  return withWidth(box, () => ["", "tight", "stacked"].find(form => {
    table.className = form;
    return box.scrollWidth <= box.clientWidth;
  }));
}
