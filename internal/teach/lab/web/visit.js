import {note, recall} from "./notebook.js";

history.scrollRestoration = "manual"; // the page is not whole until its result is back

// A Visit is one entry of the tab's history. Its work has the link of the settings, that of the result on show, and the place on the page.
export class Visit {
  constructor() {
    this.isNew = !history.state?.visit;
    this.id = history.state?.visit ?? `${Date.now()}-${Math.random()}`;
    this.work = recall("visit " + this.id);
  }

  writeLink(query) { history.replaceState({visit: this.id}, "", "#" + (String(query) || "list")); }

  keep(work) { note("visit " + this.id, this.work = work); }
}

// The latest work on each lesson and scenario is where the page's own links lead.
export const latestWork = (kind, name) => recall(`${kind} ${name}`);

export const keepLatestWork = (kind, name, work) => note(`${kind} ${name}`, work);

export const linkTo = (kind, name) => "#" + (latestWork(kind, name)?.link ?? new URLSearchParams({[kind]: name}));
