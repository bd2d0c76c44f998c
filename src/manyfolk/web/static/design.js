// The design page: a draft of a study, with the buttons that estimate it, run it, save it and open another.
import { API, call } from "./api.js";
import { fill, h, waiting } from "./dom.js";
import { allDrafts, draftCalled, draftLink, newDraft, saveDraft } from "./drafts.js";
import { StudyEditor } from "./editor.js";
import { estimateView } from "./estimate.js";
import { features } from "./features.js";
import { importForm, leftOutCard } from "./importing.js";
import { runLink } from "./status.js";
import { worldsOf } from "./study.js";
import { showing } from "./view.js";

const newStudy = () => features.find((feature) => feature.newStudy)?.newStudy ?? "format: 1\n";

// The address is #/design for the latest draft, #/design/draft/ID for any, or #/design/NAME for an example or "new".
export async function designPage(page, source, wantedId) {
  const id = await draftFor(source, wantedId);
  if (!page.isConnected) return;
  history.replaceState(null, "", draftLink(id));
  let { text: savedText } = draftCalled(id);

  function onChecked(study) {
    if (typeof study?.title === "string") saveDraft(id, { title: study.title });
    watchable = features.find((feature) => feature.livePanel && feature.name in worldsOf(study ?? {}));
    watchButton.hidden = !watchable;
    fill(outcome);
  }

  function onText(text) {
    if (text !== savedText) saveDraft(id, { text, isChanged: true });
    savedText = text;
  }

  // Posts the study to a public route, showing `note` meanwhile.
  const submit = (path, note, onAnswer) =>
    editor.submit(async (text) => {
      fill(outcome, waiting(note));
      onAnswer(await call(`${API}/${path}`, { text }).finally(() => fill(outcome)));
    });

  const start = (view) =>
    submit("runs", "Checking the study…", (run) => {
      saveDraft(id, { isChanged: false }); // The study is now a file in the served folder.
      location.hash = showing(runLink(run.name), view);
    });

  let watchable; // The feature whose live panel could show this study.
  const outcome = h("");
  const estimate = () =>
    submit("studies/estimate", "Building the people…", (found) => fill(outcome, estimateView(found)));
  const watch = () => start({ watch: watchable.name });
  const watchButton = h("button", { onclick: watch, hidden: true }, "Start and watch");
  const buttons = h(
    ".actions",
    {},
    h("button", { onclick: estimate }, "Estimate"),
    h("button.primary", { onclick: () => start({}) }, "Start the run"),
    watchButton,
  );
  const editor = new StudyEditor(savedText, { buttons, outcome, onText, onChecked });
  const importing = importForm();
  const files = h(
    ".actions",
    {},
    h("span.soft", {}, "Drafts are kept in this browser."),
    saveButton(editor),
    openButton(),
    importing.button,
  );
  const heading = h(".spread", {}, h("h1", {}, "Design a study"), files);
  fill(page, heading, importing.form, leftOutCard(draftCalled(id)), editor.element);
  await editor.checkYaml();
}

async function draftFor(source, id) {
  if (source === "draft") {
    if (!draftCalled(id)) throw new Error("This browser has no such draft.");
    return id;
  }
  if (!source) return allDrafts()[0]?.id ?? newDraft(newStudy());
  if (source === "new") return newDraft(newStudy());
  const examples = await call(`${API}/examples`);
  const found = examples.find(({ name }) => name === source);
  if (!found) throw new Error(`There is no example called ${source}.`);
  return newDraft(found.text);
}

function saveButton(editor) {
  async function download(text) {
    const href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
    h("a", { href, download: "study.yaml" }).click();
    setTimeout(() => URL.revokeObjectURL(href));
  }
  return h("button", { onclick: () => editor.submit(download) }, "Save as a file");
}

function openButton() {
  async function onchange({ target }) {
    const [file] = target.files;
    if (file) location.hash = draftLink(newDraft(await file.text()));
  }
  return h("label.button.upload", {}, "Open a file", h("input", { type: "file", accept: ".yaml,.yml", onchange }));
}
