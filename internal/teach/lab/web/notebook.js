// The notebook keeps a student's work for as long as the tab is open, through reloads too.
// A browser may refuse to store it, and then it lasts as long as the page.
const notes = new Map();

export function recall(key) {
  try {
    return notes.has(key) ? notes.get(key) : JSON.parse(sessionStorage.getItem(key));
  } catch {
    return null;
  }
}

export function note(key, value) {
  notes.set(key, value);
  try {
    sessionStorage.removeItem(key);
    sessionStorage.setItem(key, JSON.stringify(value));
  } catch {
    // The storage is full or forbidden.
  }
}

// A page that the browser kept may have missed what a later one noted.
addEventListener("pageshow", event => event.persisted && notes.clear());
