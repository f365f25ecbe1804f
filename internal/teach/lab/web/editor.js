import {byId, make} from "./dom.js";

const text = byId("text");

// markLines draws the numbers behind the text, and each problem beside its line.
export function markLines(problems = []) {
  const lines = document.createDocumentFragment();
  text.value.split("\n").forEach((line, i) => {
    const problem = problems.find(problem => problem.line === i + 1);
    lines.append(make("div", {className: problem ? "faulty" : ""}, make("span", {}, line), problem && make("b", {}, "◀ " + problem.message)));
  });
  byId("lines").replaceChildren(lines);
  text.ariaInvalid = problems.length > 0;
  text.scrollTo(0, 0); // only the box around both scrolls
}

export function goToLine(number) {
  const lines = text.value.split("\n");
  const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
  byId("editing").open = true;
  text.focus({preventScroll: true});
  text.setSelectionRange(start, start + (lines[number - 1]?.length ?? 0));
  byId("lines").children[number - 1]?.scrollIntoView({block: "center"});
}
