import {make} from "./dom.js";
import {percent} from "./units.js";

// routersOf reads "link 167→311 (A)" as results write it, and "167 311" or "167->311" as a keyboard allows.
const routersOf = text => text.replace(/^\s*link\s|\s\([^()]*\)\s*$/gi, "").split(/->|[\s→>]|(?<=^\d+)-/).filter(Boolean);

// linkFinder finds a link by its routers. While nothing is typed, it has found the busiest.
export function linkFinder(map, onFind) {
  if (!map.links) return {found: () => null};
  const input = make("input", {type: "search", size: 12, placeholder: routersOf(map.links[0].name).join(" ")});
  const answer = make("span", {role: "status"});
  let link;
  function find() {
    const wanted = routersOf(input.value);
    link = map.links.find(link => wanted.every((router, i) => router === routersOf(link.name)[i]));
    if (link) answer.textContent = `Framed: ${link.name}, ${link.fault ? link.fault + ", " : ""}${percent(link.busy_share)} busy over the whole run`;
    else answer.textContent = map.more_links ? `It is not among the ${map.links.length} busiest links.` : "No such link had a load.";
  }
  input.oninput = () => { find(); onFind(); };
  find();
  return {found: () => link, view: make("p", {className: "finder aside"}, make("label", {}, "Find a link by its routers ", input), answer)};
}
