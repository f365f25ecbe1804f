import {get} from "./api.js";

// A Setup is a lesson or a scenario with a student's choices. All of it fits in a link.
export class Setup {
  // open returns a Setup, an event with problems, or null if the query names nothing.
  static async open(query) {
    const kind = ["lesson", "scenario"].find(kind => query.get(kind));
    if (!kind) return null;
    const lesson = await get(`${kind}s/${encodeURIComponent(query.get(kind))}`);
    return lesson.problems ? lesson : new Setup(kind, lesson, query);
  }

  constructor(kind, lesson, query) {
    this.kind = kind;
    this.lesson = lesson;
    this.controls = lesson.controls ?? [];
    this.text = query.get("text") ?? lesson.scenario;
    this.look = /^\d{1,6}$/.test(query.get("run")) ? Number(query.get("run")) : null;
    // Only a control's own values count, so a link cannot put words into the command.
    this.chosen = this.controls.map(control => {
      const index = control.options.findIndex(option => option.value === query.get(control.key));
      return index < 0 ? control.default : index;
    });
  }

  get isEdited() { return this.text !== this.lesson.scenario; }

  get turned() {
    return this.controls.flatMap((control, i) => this.chosen[i] === control.default ? [] : [[control.key, control.options[this.chosen[i]].value]]);
  }

  get request() { return {scenario: this.text, overrides: this.turned.map(pair => pair.join("="))}; }

  get query() {
    const query = new URLSearchParams([[this.kind, this.lesson.name], ...this.turned]);
    if (this.look !== null) query.set("run", this.look);
    if (this.isEdited) query.set("text", this.text);
    return query;
  }

  get fileName() { return this.lesson.name + ".toml"; }

  get command() {
    const source = this.isEdited ? this.fileName : this.lesson.source ?? this.fileName;
    return ["hpcsim", "run", source, ...this.request.overrides].map(quoted).join(" ");
  }

  // optionLabel leaves a control that is not turned to the text, whatever that now says.
  optionLabel(i, option) {
    return this.isEdited && option === this.controls[i].default ? "as in the text" : this.controls[i].options[option].label;
  }

  get settings() {
    const mostLines = 6, original = this.lesson.scenario.split("\n");
    const edits = this.text.split("\n").filter(line => line.trim() && !original.includes(line)).slice(0, mostLines);
    return [...this.controls.map((control, i) => `${control.label}: ${this.optionLabel(i, this.chosen[i])}`), ...edits.map(line => "edited: " + line)];
  }

  asksTheSameAs(other) { return JSON.stringify(this.request) === JSON.stringify(other?.request); }

  // runOf returns the run to look inside.
  runOf(result) { return this.look !== null && this.look < result.runs.length ? this.look : result.featured; }

  copy() { return new Setup(this.kind, this.lesson, this.query); }
}

// quoted prefers double quotes, which Windows knows too.
function quoted(word) {
  if (/^[\w.,=:/+-]+$/.test(word)) return word;
  return /[$`"\\!]/.test(word) ? `'${word.replaceAll("'", `'\\''`)}'` : `"${word}"`;
}
