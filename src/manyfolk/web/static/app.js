import { design } from "./design.js";
import { failure, fill, h } from "./dom.js";
import { home } from "./home.js";
import { compare, run } from "./run.js";

const PAGES = { "": home, design, run, compare };

async function open() {
  const [name = "", ...rest] = location.hash.split("/").slice(1).map(decodeURIComponent);
  const page = h("");
  fill(document.getElementById("page"), page).focus({ preventScroll: true });
  document.title = "manyfolk";
  scrollTo(0, 0);
  try {
    await (Object.hasOwn(PAGES, name) ? PAGES[name] : home)(page, ...rest);
  } catch (error) {
    fill(page, failure(error));
  }
}

addEventListener("hashchange", open);
open();
