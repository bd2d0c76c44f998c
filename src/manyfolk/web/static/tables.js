// The Tables tab, in which a run's tables are viewed and downloaded.
import { call, pagePath, runPath } from "./api.js";
import { count, failure, fill, h, table, tableHead } from "./dom.js";
import { recalled, remember } from "./view.js";

const EXCEL_ROWS = 2 ** 20;
const EXPORT_LABELS = { banner: "Banner tables (Excel)", sav: "Respondents (SPSS)", geojson: "Map layers (GeoJSON)" };

export async function drawTables(panel, name) {
  const [sizes, exports] = await Promise.all([call(`${runPath(name)}/tables`), call(`${runPath(name)}/exports`)]);
  const viewer = h(".card.viewer");

  function open(tableName) {
    remember({ table: tableName });
    return drawViewer(viewer, name, tableName);
  }

  function row([tableName, rows]) {
    const formats = rows < EXCEL_ROWS ? ["csv", "xlsx", "dta", "parquet"] : ["csv", "dta", "parquet"];
    const link = (format) =>
      h("a", { href: `${runPath(name)}/tables/${tableName}?format=${format}`, download: true }, format);
    const onclick = () => open(tableName).then(() => viewer.scrollIntoView({ block: "nearest" }));
    return [h("button.plain", { onclick }, tableName), count(rows), h("span.formats", {}, formats.map(link))];
  }

  const exportLink = (kind) =>
    h("a.button", { href: `${runPath(name)}/exports/${kind}`, download: true }, EXPORT_LABELS[kind] ?? kind);
  const list = h(".card.table-list", {}, table(["Table", "Rows", "Download"], Object.entries(sizes).map(row)));
  fill(panel, h(".actions", {}, exports.map(exportLink)), h(".tables", {}, list, viewer));
  await open([recalled("table"), "estimates", "people"].find((wanted) => wanted in sizes));
}

function drawViewer(viewer, name, tableName) {
  const words = h("input", {
    type: "search",
    "aria-label": "Find rows",
    placeholder: "Find rows with these words",
    oninput: () => showFrom(0),
  });
  const rowsBox = h("");
  let requests = 0;
  fill(viewer, h(".spread", {}, h("h3", {}, tableName), words), rowsBox);

  // An answer is dropped if a later request has been made meanwhile.
  async function showFrom(first) {
    const request = ++requests;
    try {
      const page = await call(
        `${pagePath(name)}/tables/${tableName}?${new URLSearchParams({ first, words: words.value })}`,
      );
      if (request === requests) fill(rowsBox, pager(page, first, showFrom), grid(page));
    } catch (error) {
      fill(rowsBox, failure(error));
    }
  }
  return showFrom(0);
}

function pager({ rows, matches, page_rows: pageRows }, first, showFrom) {
  const turn = (label, to) =>
    h("button", { id: label, disabled: to < 0 || to >= matches, onclick: () => showFrom(to) }, label);
  const place = matches ? `Rows ${count(first + 1)} to ${count(first + rows.length)} of ${count(matches)}` : "No rows";
  return h(
    ".actions",
    {},
    turn("Previous", first - pageRows),
    turn("Next", first + pageRows),
    h("span.soft", { role: "status" }, place),
  );
}

function grid({ columns, rows }) {
  const row = (cells) =>
    h(
      "tr",
      {},
      cells.map((cell) => h("td", { title: cell }, cell)),
    );
  return h(".scroll", { tabindex: 0 }, h("table", {}, tableHead(columns), h("tbody", {}, rows.map(row))));
}
