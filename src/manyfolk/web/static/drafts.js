// Studies that are being designed. They are kept in this browser, so that opening another loses none.
import { h } from "./dom.js";

const PREFIX = "draft-";
const MOST_UNCHANGED = 10; // Drafts that were only opened are kept for Back, but not listed, and not for long.

export const draftLink = (id) => `#/design/draft/${id}`;

export function draftCalled(id) {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + id));
  } catch {
    return null;
  }
}

// Every draft, the latest first.
export function allDrafts() {
  const ids = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  const drafts = ids.map((key) => draftCalled(key.slice(PREFIX.length))).filter(Boolean);
  return drafts.sort((one, other) => other.savedAt - one.savedAt);
}

// `isChanged` says whether it holds work that is saved nowhere else.
export function saveDraft(id, changes) {
  localStorage.setItem(PREFIX + id, JSON.stringify({ ...draftCalled(id), ...changes, id, savedAt: Date.now() }));
}

// Returns the new draft's id.
export function newDraft(text, { isChanged = false } = {}) {
  const unchanged = allDrafts().filter((draft) => !draft.isChanged);
  for (const { id } of unchanged.slice(MOST_UNCHANGED)) localStorage.removeItem(PREFIX + id);
  const id = crypto.getRandomValues(new Uint32Array(2)).join("");
  saveDraft(id, { text, isChanged });
  return id;
}

// The drafts that have been changed and not run, or nothing if there are none.
export function draftsList() {
  const drafts = allDrafts().filter((draft) => draft.isChanged);
  function row({ id, title, savedAt }) {
    function onclick() {
      if (!confirm("Discard this draft for good?")) return;
      localStorage.removeItem(PREFIX + id);
      item.remove();
    }
    const saved = new Date(savedAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const named = h("", {}, h("a", { href: draftLink(id) }, title ?? "Untitled study"), h(".soft", {}, saved));
    const item = h("li", {}, named, h("button", { onclick }, "Discard"));
    return item;
  }
  return drafts.length > 0 && [h("h2", {}, "Drafts"), h("ul.card.runs", {}, drafts.map(row))];
}
