// The app's entry point. It draws the page that the address names after its #, such as #/run/NAME/TAB/ARM.
import { retryAfterOutage } from "./api.js";
import { comparePage } from "./compare.js";
import { designPage } from "./design.js";
import { failure, fill, h } from "./dom.js";
import { loadFeatures } from "./features.js";
import { homePage } from "./home.js";
import { runPage } from "./run.js";

const PAGES = { design: designPage, run: runPage, compare: comparePage };

async function openPage() {
  const [name = "", ...rest] = location.hash.split("?")[0].split("/").slice(1).map(decodeURIComponent);
  const draw = Object.hasOwn(PAGES, name) ? PAGES[name] : homePage;
  const page = h("");
  fill(document.getElementById("page"), page).focus({ preventScroll: true });
  document.title = "manyfolk";
  scrollTo(0, 0);
  try {
    await loadFeatures();
    if (page.isConnected) await draw(page, ...rest);
  } catch (error) {
    fill(page, failure(error));
    retryAfterOutage(error, page, openPage);
  }
}

addEventListener("hashchange", openPage);
openPage();
