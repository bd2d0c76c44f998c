// The home page: the served folder's runs, and the examples.
import { API, call, follow } from "./api.js";
import { failure, fill, h, waiting } from "./dom.js";
import { draftsList } from "./drafts.js";
import { badge, facts, progress, runLink } from "./status.js";

export async function homePage(page) {
  const runs = h("", {}, waiting("Looking for runs…"));
  const gallery = h(".gallery");
  const start = h("a.button.primary", { href: "#/design/new" }, "New study");
  fill(
    page,
    h(".spread", {}, h("h1", {}, "Runs"), start),
    runs,
    draftsList(),
    h("h2", {}, "Start from an example"),
    gallery,
  );

  function showRuns(found) {
    if (found.length) fill(runs, h("ul.card.runs", {}, found.map(runRow)));
    else
      fill(runs, h(".card.soft", {}, "Nothing has run in this folder yet. Design a study, or open an example below."));
  }
  follow(`${API}/runs`, page, showRuns, (error) => fill(runs, failure(error)));
  const examples = await call(`${API}/examples`);
  fill(gallery, examples.map(exampleTile));
}

function runRow(run) {
  return h("li", {}, h("", {}, h("a", { href: runLink(run.name) }, run.title), facts(run), progress(run)), badge(run));
}

function exampleTile({ name, kind, title }) {
  return h("a.card", { href: `#/design/${name}` }, h(".kicker", {}, kind), h("h3", {}, title), h(".soft", {}, name));
}
