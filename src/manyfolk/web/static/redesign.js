// Opens a run's study in the design form, as a new draft.
import { INTERNAL, call, runPath } from "./api.js";
import { draftLink, newDraft } from "./drafts.js";

export const checkStudy = (text, changes = []) => call(`${INTERNAL}/studies/check`, { text, changes });

// `changesFor` takes the study's data, and returns the changes to begin with.
export async function redesign(name, changesFor = () => []) {
  const { text } = await call(`${runPath(name)}/study`);
  const { data } = await checkStudy(text);
  const changes = changesFor(data);
  const changed = await checkStudy(text, changes);
  if (!changed.is_applied) throw new Error(changed.problems[0].message);
  location.hash = draftLink(newDraft(changed.text, { isChanged: changes.length > 0 }));
}
