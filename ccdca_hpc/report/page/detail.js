// The evidence for the chosen row.

const ALLELES_TABULATED = 4;

function endCard(end) {
  const { major, minor } = data.loci;
  const lines = [
    end.detail,
    end.tag,
    end.position && `position ${end.position}`,
    `major ${major[end.locus]}, minor ${minor[end.locus]}`,
    end.codon && `codon ${end.codon.replaceAll(">", " → ")}`,
    end.protein && `protein ${end.protein.replace(/=/g, " (silent)")}`,
  ];
  return html("div", {}, html("b", {}, end.title), lines.filter(Boolean).map((line) => html("div", {}, line)));
}

function findingEvidence(table, finding) {
  const { findings } = data;
  if (finding < 0 || finding >= rowCount("findings")) return [];
  const verdict = findings.significant[finding] ? "significant" : "not significant";
  const q = qValue(findings.q[finding]);
  const showLinks = html("button", {}, `Show its ${counted(findings.links[finding], "link")}`);
  showLinks.addEventListener("click", () => searchAfresh("links", `#${finding + 1}`));
  return [
    html(
      "p",
      {},
      table === "findings" ? "It is " : `It belongs to finding ${whole(finding + 1)}, which is `,
      html("b", {}, verdict),
      ` (q ${q.startsWith("<") ? q : `= ${q}`}), with support from ${counted(findings.lineages[finding], "lineage")}`,
      ` and a stability of ${percent(findings.stability[finding])}. `,
      showLinks,
    ),
    ...flagsOf(finding).map(([, reason]) => html("p", { class: "caution" }, html("b", {}, "Possible artefact. "), reason)),
  ];
}

function countTable(ends, [one, other]) {
  const counts = one.names.map(() => other.names.map(() => 0));
  one.states.forEach((state, sample) => {
    if (state !== MISSING && other.states[sample] !== MISSING) counts[state][other.states[sample]]++;
  });
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const expected = (a, b) => (sum(counts[a]) * sum(counts.map((row) => row[b]))) / (sum(counts.flat()) || 1);
  const cell = (a, b) =>
    html(
      "td",
      {},
      html("span", { class: counts[a][b] > expected(a, b) ? "excess" : "" }, whole(counts[a][b])),
      html("small", {}, ` (${whole(expected(a, b))})`),
    );
  const [rows, columns] = [one, other].map((calls) => calls.names.slice(0, ALLELES_TABULATED));
  const heading = (end, name) => html("th", {}, `${shortened(ends[end].title, 16)} `, html("b", {}, shortened(name, 9)));
  return html(
    "table",
    { id: "counts" },
    html("caption", {}, "Samples with each combination (and as expected without association)"),
    html("thead", {}, html("tr", {}, html("td"), columns.map((name) => heading(1, name)))),
    html("tbody", {}, rows.map((name, a) => html("tr", {}, heading(0, name), columns.map((_, b) => cell(a, b))))),
  );
}

function choose(table, row) {
  view.chosen = { table, row };
  const ends = [0, 1].map((end) => describe(table, row, end));
  const calls = ends.map((end) => callsOf(end.locus));
  const drawn = calls.every(Boolean);
  const distance = distanceText(distanceOf(table, row));
  byId("evidence").replaceChildren(
    html("h3", {}, `${TABLES[table].noun} ${whole(row + 1)} `, html("small", {}, distance && `${distance} apart`)),
    html("div", { class: "ends" }, ends.map(endCard)),
    ...findingEvidence(table, findingOf(table, row)),
    drawn ? countTable(ends, calls) : html("p", { class: "note" }, "To stay small, this page holds the alleles of higher rows only."),
  );
  byId("alleles").hidden = !drawn;
  if (drawn) drawTree(ends.map((end, number) => alleleStrip(end, calls[number])));
  markChosen();
}
