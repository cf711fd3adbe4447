// Connects the controls, once the data are unpacked.

function onClick(event) {
  const save = event.target.closest("[data-save]");
  if (save) return saveFigure(save.closest("figure"), save.dataset.save);
  const tab = event.target.closest("[data-tab]");
  if (tab) return showTable(tab.dataset.tab);
  const target = event.target.closest("[data-row]");
  if (!target) return;
  const [table, row] = [target.dataset.table, Number(target.dataset.row)];
  choose(table, row);
  if (!target.closest("#rows")) {
    revealRow(table, row);
    byId("explore").scrollIntoView();
  } else if (byId("detail").getBoundingClientRect().top > innerHeight) {
    byId("detail").scrollIntoView();
  }
}

function start() {
  byId("beside").append(
    ...data.about.headings.map((heading, column) => html("option", { value: column }, heading)),
    html("option", { value: "lineage" }, "lineage"),
  );
  document.addEventListener("click", onClick);
  byId("rows").addEventListener("keydown", (event) => event.key === "Enter" && onClick(event));
  byId("search").addEventListener("input", filterRows);
  for (const id of ["only-significant", "only-changes"]) byId(id).addEventListener("change", filterRows);
  byId("previous").addEventListener("click", () => showPage(view.first - PAGE_ROWS));
  byId("next").addEventListener("click", () => showPage(view.first + PAGE_ROWS));
  byId("beside").addEventListener("change", () => choose(view.chosen.table, view.chosen.row));
  showTable("findings");
  if (rowCount("findings")) choose("findings", 0);
  byId("status").hidden = true;
  document.querySelector(".explorer").hidden = false;
}

byId("status").textContent = "Loading the tables…";
loadData().then(start, (error) => {
  byId("status").textContent = `The tables could not be read (${error}). Copy the file again, or use a newer browser.`;
});
