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

  get isAsWritten() { return !this.isEdited && this.turned.length === 0; }

  // replacesMachine says that a preset stands in for the machine that the text describes.
  get replacesMachine() { return this.turned.some(([key]) => key === "machine"); }

  // optionLabel leaves a control that is not turned to the text or the preset, whatever that says.
  optionLabel(i, option) {
    const control = this.controls[i], {label, value} = control.options[option];
    if (option !== control.default) return label;
    if (this.replacesMachine && control.key.startsWith("machine.") && value !== "all") return "as on that machine";
    return this.isEdited ? "as in the text" : label;
  }

  get edits() {
    const mostLines = 6, original = this.lesson.scenario.split("\n");
    const lines = this.text.split("\n").filter(line => line.trim() && !original.includes(line)).slice(0, mostLines);
    return this.isEdited && lines.length === 0 ? ["edited"] : lines.map(line => "edited: " + line);
  }

  get settings() { return [...this.controls.map((control, i) => `${control.label}: ${this.optionLabel(i, this.chosen[i])}`), ...this.edits]; }

  // changes are the settings that differ from those that the lesson starts with.
  get changes() { return this.settings.filter((_, i) => i >= this.controls.length || this.chosen[i] !== this.controls[i].default); }

  asksTheSameAs(other) { return JSON.stringify(this.request) === JSON.stringify(other?.request); }

  // runOf returns the run to look inside.
  runOf(result) {
    return this.look !== null && this.look < result.runs.length && !result.unfinished?.includes(this.look) ? this.look : result.featured;
  }

  // with returns the same lesson with the choices of a link.
  with(query) { return new Setup(this.kind, this.lesson, new URLSearchParams(query)); }

  copy() { return this.with(this.query); }

  asWritten() { return this.with(""); }
}
