// The design page: a study as a form and as YAML. The YAML is the truth, and the server applies each change to it.
import { API, INTERNAL, call, runPath } from "./api.js";
import { failure, fill, h, waiting } from "./dom.js";
import { estimateView } from "./estimate.js";
import { features } from "./features.js";
import { formSections, formShape } from "./form.js";
import { runLink } from "./status.js";

const TYPING_PAUSE = 300; // Milliseconds without a key, after which the YAML is checked.

const checkStudy = (text, changes = []) => call(`${INTERNAL}/studies/check`, { text, changes });
const newStudy = () => features.find((feature) => feature.newStudy)?.newStudy ?? "format: 1\n";

// Opens a run's study in the form. `changesFor` takes the study's data, and returns the changes to begin with.
export async function redesign(name, changesFor = () => []) {
  const { text } = await call(`${runPath(name)}/study`);
  const { data } = await checkStudy(text);
  const changed = await checkStudy(text, changesFor(data));
  sessionStorage.draft = changed.text;
  location.hash = "#/design";
}

export async function designPage(page, example) {
  if (example) {
    sessionStorage.draft = await exampleText(example);
    history.replaceState(null, "", "#/design");
  }
  const editor = new StudyEditor(sessionStorage.draft ?? newStudy());
  fill(page, h("h1", {}, "Design a study"), editor.element);
  await editor.checkYaml();
}

async function exampleText(example) {
  if (example === "new") return newStudy();
  const examples = await call(`${API}/examples`);
  const found = examples.find(({ name }) => name === example);
  if (!found) throw new Error(`There is no example called ${example}.`);
  return found.text;
}

// Keeps the form and the YAML in step. Its requests go one at a time, so that each change applies to the latest text.
class StudyEditor {
  #form = h("form", { onsubmit: (event) => event.preventDefault() });
  #problems = h("");
  #estimate = h("");
  #yaml;
  #queue = Promise.resolve();
  #study; // The data that the server last read from the YAML.
  #drawnShape;
  #isTypingInForm = false;
  #isSubmitting = false;
  #typingTimer;
  // New names since the form was drawn, by the block and name that its fields still use.
  #renamed = new Map();

  constructor(text) {
    this.#yaml = h("textarea.yaml", { id: "yaml", spellcheck: "false", wrap: "off", value: text });
    this.#yaml.addEventListener("input", () => {
      sessionStorage.draft = this.#yaml.value;
      clearTimeout(this.#typingTimer);
      this.#typingTimer = setTimeout(() => this.checkYaml(), TYPING_PAUSE);
    });
    this.#form.addEventListener("input", (event) => {
      this.#isTypingInForm = event.target.matches("textarea, input:not([type])");
    });
    for (const type of ["change", "focusout"]) this.#form.addEventListener(type, () => (this.#isTypingInForm = false));

    const label = h("label.kicker", { for: "yaml" }, "Study file");
    const card = h(".card", {}, label, this.#yaml, this.#buttons(), this.#problems, this.#estimate);
    this.element = h(".halves", {}, this.#form, h(".side", {}, card));
  }

  // Checks the YAML as it stands, and draws the form afresh.
  checkYaml() {
    return this.#check(() => [], { mustRedraw: true });
  }

  #buttons() {
    const estimate = () =>
      this.#submit("studies/estimate", "Building the people…", (found) => fill(this.#estimate, estimateView(found)));
    const start = () => this.#submit("runs", "Checking the study…", (run) => (location.hash = runLink(run.name)));
    const chooser = h("input", {
      type: "file",
      accept: ".yaml,.yml",
      onchange: (event) => this.#open(event.target.files[0]),
    });
    return h(
      ".actions",
      {},
      h("button", { onclick: estimate }, "Estimate"),
      h("button.primary", { onclick: start }, "Start the run"),
      h("label.button.upload", {}, "Open a file", chooser),
    );
  }

  async #open(file) {
    if (!file) return;
    this.#yaml.value = await file.text();
    this.checkYaml();
  }

  #enqueue(work) {
    this.#queue = this.#queue.then(work).catch((error) => {
      this.#showProblems(error.problems ?? [{ key: [], message: error.message }]);
    });
    return this.#queue;
  }

  // `changesFor` takes the study as it is once all earlier changes are in.
  #check(changesFor, { mustRedraw = false } = {}) {
    return this.#enqueue(async () => {
      const sent = this.#yaml.value;
      const changes = changesFor(this.#study);
      const { text, data, problems } = await checkStudy(sent, changes);
      if (this.#yaml.value === sent && changes.length) this.#yaml.value = text;
      sessionStorage.draft = this.#yaml.value;
      this.#study = data;
      this.#form.inert = !data || typeof data !== "object";
      const canRedraw = !this.#form.inert && !this.#isTypingInForm;
      if (canRedraw && (mustRedraw || formShape(data) !== this.#drawnShape)) this.#redraw();
      fill(this.#estimate);
      this.#showProblems(problems);
    });
  }

  // Takes one change, or a function from the study to a list of changes.
  #change(given) {
    if (typeof given === "function") {
      this.#check(given);
      return;
    }
    // A field that is being typed in holds a redraw back, so it may still know its key by an older name.
    const [block, name, ...rest] = given.key;
    const asDrawn = JSON.stringify([block, name]);
    const change = this.#renamed.has(asDrawn) ? { ...given, key: [block, this.#renamed.get(asDrawn), ...rest] } : given;
    if (!change.rename) {
      this.#check(() => [change]);
      return;
    }
    if (!(change.rename in this.#study[block])) this.#renamed.set(asDrawn, change.rename);
    this.#check((study) => [
      change,
      ...features.flatMap((feature) => feature.changesAfterRename?.(study, change) ?? []),
    ]);
  }

  // The focus keeps its place among the controls, so after a button adds fields it is in the first of them.
  #redraw() {
    const controls = () => [...this.#form.querySelectorAll("input, select, textarea, button")];
    const place = controls().indexOf(document.activeElement);
    const change = (given) => this.#change(given);
    const showProblems = (problems) => this.#showProblems(problems);
    fill(this.#form, formSections(this.#study, change, showProblems));
    controls()[place]?.focus();
    this.#drawnShape = formShape(this.#study);
    this.#renamed.clear();
  }

  // Lists the problems under the YAML, and also puts each in the form, at the longest key that leads to it.
  #showProblems(problems) {
    const boxes = [...this.#form.querySelectorAll(".problem")].map((element) => ({
      element,
      key: JSON.parse(element.dataset.key),
    }));
    boxes.sort((one, other) => other.key.length - one.key.length);
    for (const { element } of boxes) fill(element);
    for (const { key, message } of problems.filter((problem) => problem.key.length)) {
      const nearest = boxes.find((box) => box.key.every((part, depth) => part === key[depth]));
      nearest?.element.append(h("", {}, nearest.key.length < key.length && `${key.join(".")}: `, message));
    }
    const warning = ({ key, message }) => failure({ message: key.length ? `${key.join(".")}: ${message}` : message });
    fill(this.#problems, problems.map(warning));
  }

  // Posts the study to a public route, showing `note` meanwhile. Clicks are ignored until the answer comes.
  async #submit(path, note, onAnswer) {
    if (this.#isSubmitting) return;
    this.#isSubmitting = true;
    await this.#enqueue(async () => {
      fill(this.#estimate, waiting(note));
      const answer = await call(`${API}/${path}`, { text: this.#yaml.value }).finally(() => fill(this.#estimate));
      this.#showProblems([]);
      onAnswer(answer);
    });
    this.#isSubmitting = false;
  }
}
