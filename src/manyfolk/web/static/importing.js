// Starts a draft from a survey that was exported from Qualtrics.
import { INTERNAL, call } from "./api.js";
import { failure, fill, h, waiting } from "./dom.js";
import { draftLink, newDraft, saveDraft } from "./drafts.js";
import { upload } from "./uploads.js";

// Returns the `form`, which is hidden at first, and the `button` that shows it.
export function importForm() {
  const survey = h("input", { id: "qsf", type: "file", accept: ".qsf", required: true });
  const answers = h("input", { id: "responses", type: "file" });
  const outcome = h("");
  const uploaded = async ({ files: [file] }) => (file ? (await upload(file)).path : null);

  async function onsubmit(event) {
    event.preventDefault();
    fill(outcome, waiting("Importing…"));
    try {
      const files = { survey: await uploaded(survey), answers: await uploaded(answers) };
      const { text, notes } = await call(`${INTERNAL}/studies/import`, files);
      const id = newDraft(text, { isChanged: true });
      saveDraft(id, { leftOut: notes });
      location.hash = draftLink(id);
    } catch (error) {
      fill(outcome, failure(error));
    }
  }

  const field = (label, input) => h(".field", {}, h("label", { for: input.id }, label), input);
  const fields = h(".fields", {}, field("Survey (.qsf)", survey), field("Its exported answers, if any", answers));
  const form = h(
    "form.card",
    { onsubmit, hidden: true },
    fields,
    h(".actions", {}, h("button.primary", {}, "Import")),
    outcome,
  );
  return { form, button: h("button", { onclick: () => (form.hidden = !form.hidden) }, "From Qualtrics") };
}

// What an imported draft lacks of its survey, or nothing for any other draft.
export function leftOutCard({ leftOut }) {
  if (!leftOut) return null;
  const heading = h(
    "h3",
    {},
    leftOut.length ? "Not carried over from Qualtrics" : "Everything was carried over from Qualtrics",
  );
  return h(
    ".card.left-out",
    {},
    heading,
    leftOut.length > 0 &&
      h(
        "ul.soft",
        {},
        leftOut.map((note) => h("li", {}, note)),
      ),
  );
}
