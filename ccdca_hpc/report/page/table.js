// The searchable table. Only the rows of one page are ever elements.

const PAGE_ROWS = 20;
const view = { table: "findings", rows: [], first: 0, sort: null, chosen: null };

function showTable(table) {
  Object.assign(view, { table, sort: null });
  for (const tab of byId("tabs").children) tab.setAttribute("aria-selected", tab.dataset.tab === table);
  byId("meaning").textContent = TABLES[table].meaning;
  byId("only-significant").disabled = !data[table].significant;
  byId("only-changes").disabled = table === "gene_pairs";
  filterRows();
}

function filterRows() {
  const isOn = (id) => byId(id).checked && !byId(id).disabled;
  view.rows = matchingRows(view.table, {
    query: byId("search").value,
    onlySignificant: isOn("only-significant"),
    onlyChanges: isOn("only-changes"),
  });
  if (view.sort) {
    const keys = [];
    for (const row of view.rows) keys[row] = view.sort.sign * view.sort.column.value(view.table, row);
    const key = (row) => (Number.isNaN(keys[row]) ? Infinity : keys[row]);
    view.rows.sort((one, other) => key(one) - key(other) || one - other);
  }
  showPage(0);
}

function sortBy(column) {
  view.sort = { column, sign: view.sort?.column === column ? -view.sort.sign : -1 };
  filterRows();
}

function headingCell(column) {
  const button = column.value && html("button", {}, column.heading);
  button?.addEventListener("click", () => sortBy(column));
  const cell = html("th", { class: column.style ?? "", title: column.help ?? "", scope: "col" }, button ?? column.heading);
  if (view.sort?.column === column) cell.setAttribute("aria-sort", view.sort.sign > 0 ? "ascending" : "descending");
  return cell;
}

function showPage(first) {
  const { table, rows } = view;
  const { columns } = TABLES[table];
  const shown = rows.slice(first, first + PAGE_ROWS);
  const rowElement = (row) =>
    html(
      "tr",
      { "data-table": table, "data-row": row, tabindex: 0 },
      columns.map((column) => html("td", { class: column.style ?? "" }, column.cell(table, row))),
    );
  view.first = first;
  byId("rows").tHead.replaceChildren(html("tr", {}, columns.map(headingCell)));
  byId("rows").tBodies[0].replaceChildren(...shown.map(rowElement));
  byId("previous").disabled = first === 0;
  byId("next").disabled = first + PAGE_ROWS >= rows.length;
  const count = rows.length ? `${whole(first + 1)}–${whole(first + shown.length)} of ${whole(rows.length)}` : "No rows";
  const rest = `. This page holds the best ${whole(rowCount(table))}; ${table}.tsv has all ${whole(data.about.rows[table])}.`;
  byId("count").textContent = count + (data.about.rows[table] > rowCount(table) ? rest : "");
  markChosen();
}

function searchAfresh(table, query) {
  byId("search").value = query;
  byId("only-significant").checked = byId("only-changes").checked = false;
  showTable(table);
}

// Turns to the page that holds a row, and drops any filter that hides it.
function revealRow(table, row) {
  if (table !== view.table || !view.rows.includes(row)) searchAfresh(table, "");
  showPage(Math.floor(view.rows.indexOf(row) / PAGE_ROWS) * PAGE_ROWS);
}

function markChosen() {
  for (const element of byId("rows").tBodies[0].rows) {
    const { table, row } = element.dataset;
    element.classList.toggle("chosen", table === view.chosen?.table && Number(row) === view.chosen.row);
  }
}
