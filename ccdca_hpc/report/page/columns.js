// What each table shows. A column with a `value` can be sorted.

const FLAGS = {
  shared_missing: ["gaps", "The same samples lack calls at both loci, as when one repeat or mobile element holds both."],
  paralogues: ["copies", "The two ends look like copies of one sequence, so reads may have been placed on the wrong one."],
  hub: ["hub", "One end is linked with many unrelated places, which often means that it is badly called."],
};

const flagsOf = (finding) => Object.keys(FLAGS).filter((flag) => data.findings[flag][finding]).map((flag) => FLAGS[flag]);

function numberColumn(heading, name, format, help) {
  const value = (table, row) => data[table][name][row];
  return { heading, help, value, cell: (table, row) => format(value(table, row)) };
}

function endColumn(end) {
  return {
    heading: ["One end", "Other end"][end],
    style: "place",
    value: (table, row) => endsOf(table, row)[end],
    cell(table, row) {
      const { title, detail, position, protein } = describe(table, row, end);
      const within = table === "gene_pairs" ? "" : protein || position;
      return [
        html("span", { class: "end", title }, html("b", {}, title), " ", html("small", {}, within)),
        html("small", { class: "end", title: detail }, detail),
      ];
    },
  };
}

function qTag(table, row) {
  const { q, significant } = data[table];
  return !Number.isNaN(q[row]) && html("span", { class: significant[row] ? "tag significant" : "tag" }, qValue(q[row]));
}

const PAIR = [{ heading: "#", value: (_, row) => row, cell: (_, row) => whole(row + 1) }, endColumn(0), endColumn(1)];
const DISTANCE = { heading: "Distance", value: distanceOf, cell: (table, row) => distanceText(distanceOf(table, row)) };
const SCORE = numberColumn("Score", "score", threeDigits, "What the list is ranked by");
const CORRELATION = numberColumn("r", "correlation", twoDecimals, "Plain correlation of the two minor alleles");
const Q = { ...numberColumn("q", "q", qValue, "Expected share of chance findings down to this one"), cell: qTag };
const FINDING = numberColumn("Finding", "finding", (number) => (number ? whole(number) : ""));
const ARTEFACTS = {
  heading: "Flags",
  help: "Signs of an artefact",
  cell: (table, row) =>
    flagsOf(findingOf(table, row)).map(([name, title]) => html("span", { class: "tag flagged", title }, name)),
};

const TABLES = {
  findings: {
    noun: "Finding",
    meaning: "Each row is the best link between two blocks of linked loci. Start here.",
    columns: [
      ...PAIR, SCORE, Q, CORRELATION,
      numberColumn("Lineages", "lineages", whole, "Lineages that carry the rarer of the two favoured combinations of alleles"),
      numberColumn("Stability", "stability", percent, "Share of resamplings of lineages in which the correlation keeps half its size"),
      ARTEFACTS,
    ],
  },
  gene_pairs: {
    noun: "Pair",
    meaning: "Scored from all the links between the two. The finding, q and alleles are those of the best link.",
    columns: [...PAIR, DISTANCE, SCORE, numberColumn("Links", "links", whole), FINDING, Q],
  },
  links: {
    noun: "Link",
    meaning: "Each row is a pair of loci. Links of one finding share its q.",
    columns: [...PAIR, DISTANCE, SCORE, numberColumn("Coupling", "coupling", threeDigits), CORRELATION, FINDING, Q],
  },
  short_range: {
    noun: "Short-range pair",
    meaning: "Pairs within the linkage distance that stand out from others as far apart. They have no q.",
    columns: [...PAIR, DISTANCE, numberColumn("Excess", "excess", threeDigits), CORRELATION],
  },
};
