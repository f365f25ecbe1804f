export const byId = id => document.getElementById(id);

// make builds an element. Strings among the children become text, never markup.
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(child => child || child === 0));
  return element;
}

export const paragraphs = texts => (texts ?? []).map(text => make("p", {}, text));

const headlines = {busy: "Busy", "too-large": "Too large", failed: "Failed", refused: "Refused"};

// problemViews shows why a request has no result. goToLine is for the button of a problem that has a line.
export function problemViews(event, goToLine) {
  return event.problems.map(problem => make("div", {className: "problem"},
    make("p", {},
      problem.line && goToLine && make("button", {type: "button", onclick: () => goToLine(problem.line)}, `Line ${problem.line}`),
      make("b", {}, [headlines[event.state], problem.message].filter(Boolean).join(": "))),
    problem.override && make("p", {}, "It comes from the control that sets ", make("code", {}, problem.override)),
    problem.remedy && make("p", {}, "Help: " + problem.remedy)));
}

// withWidth wraps a view, and calls a function with the width of its room whenever that changes.
export function withWidth(view, onWidth) {
  const ruler = make("div"); // which has no height that the function could change
  new ResizeObserver(() => ruler.clientWidth > 0 && onWidth(ruler.clientWidth)).observe(ruler);
  return make("div", {}, ruler, view);
}
