// An event's download is the text with the controls applied. It lacks one only if the text or its sweep is very long.

function offer(link, name, type, text) {
  URL.revokeObjectURL(link.href);
  Object.assign(link, {download: name, href: URL.createObjectURL(new Blob([text], {type}))});
}

export const offerScenario = (link, setup, event) => offer(link, setup.lesson.name + ".toml", "application/toml", event.download ?? setup.text);

export const offerCSV = (link, setup, event) => offer(link, setup.lesson.name + ".csv", "text/csv", event.result.csv);

// commandOf names the built-in scenario where overrides can say all that was changed, and else the download.
export function commandOf(setup, event) {
  const {name, source} = setup.lesson, {overrides} = setup.request;
  const isBuiltIn = source && !setup.isEdited && !setup.replacesMachine;
  return ["hpcsim", "run", isBuiltIn ? source : name + ".toml", ...isBuiltIn || !event.download ? overrides : []].map(quoted).join(" ");
}

// quoted prefers double quotes, which Windows knows too.
function quoted(word) {
  if (/^[\w.,=:/+-]+$/.test(word)) return word;
  return /[$`"\\!]/.test(word) ? `'${word.replaceAll("'", `'\\''`)}'` : `"${word}"`;
}
