// The tree with a strip of colours beside it for each end of the chosen link, and one for the samples' metadata.

const CATEGORY_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6f4aa5", "#8a6d3b"];
const OTHER_COLOUR = "#b9c4d0";
const STRIP = { width: 44, gap: 30, top: 40, legendRow: 15 };

// A strip has a title, the colour and text of each sample, and a legend of [colour, text].
function alleleStrip(end, { states, names }) {
  const { colours, missing } = data.about.tree;
  const colourOf = (state) => (state === MISSING ? missing : colours[Math.min(state, colours.length - 1)]);
  const legend = names.slice(0, colours.length).map((name, state) => [colours[state], name]);
  if (names.length > colours.length) legend.at(-1)[1] = "rarer";
  if (states.includes(MISSING)) legend.push([missing, "missing"]);
  return {
    title: end.title,
    colour: (sample) => colourOf(states[sample]),
    text: (sample) => names[states[sample]] ?? "missing",
    legend,
  };
}

function lineageStrip() {
  const { lineage } = data.samples;
  return {
    title: "lineage",
    colour: (sample) => CATEGORY_COLOURS[lineage[sample] % CATEGORY_COLOURS.length],
    text: (sample) => String(lineage[sample]),
    legend: [],
  };
}

function metadataStrip(column) {
  const cells = data.metadata[column];
  const counts = new Map();
  for (const cell of cells) if (cell) counts.set(cell, (counts.get(cell) ?? 0) + 1);
  const values = [...counts.keys()];
  const number = (cell) => Number(cell.replace(/^[<>≤≥=\s]+/, "").replace(",", "."));
  const graded = values.length > 2 && values.every((cell) => Number.isFinite(number(cell)));
  values.sort(graded ? (a, b) => number(a) - number(b) : (a, b) => counts.get(b) - counts.get(a));
  // Numbers are shaded by rank, as measures such as MICs span orders of magnitude.
  const shade = (rank) => `hsl(${48 - (48 * rank) / (values.length - 1)}, 85%, ${86 - (56 * rank) / (values.length - 1)}%)`;
  const colours = new Map(values.map((cell, rank) => [cell, graded ? shade(rank) : (CATEGORY_COLOURS[rank] ?? OTHER_COLOUR)]));
  const steps = Math.min(values.length, CATEGORY_COLOURS.length);
  const listed = Array.from({ length: steps }, (_, n) => values[graded ? Math.round((n * (values.length - 1)) / (steps - 1)) : n]);
  const legend = listed.map((cell) => [colours.get(cell), cell]);
  if (!graded && values.length > steps) legend.push([OTHER_COLOUR, "others"]);
  return {
    title: data.about.headings[column],
    colour: (sample) => colours.get(cells[sample]) ?? "#ffffff",
    text: (sample) => cells[sample] || "unknown",
    legend,
  };
}

function stripElements(strip, number) {
  const { tips } = data.samples;
  const { width, height } = data.about.tree;
  const left = width + 12 + number * (STRIP.width + STRIP.gap);
  const rowAt = (tip) => (STRIP.top + (tip * height) / tips.length).toFixed(2);
  const paths = new Map();
  for (let start = 0, end = 1; end <= tips.length; end++) {
    const colour = strip.colour(tips[start]);
    if (end < tips.length && strip.colour(tips[end]) === colour) continue;
    paths.set(colour, `${paths.get(colour) ?? ""}M${left} ${rowAt(start)}h${STRIP.width}V${rowAt(end)}H${left}z`);
    start = end;
  }
  // Titles alternate between two lines, as they are wider than their strips.
  const titleAt = { x: left + STRIP.width / 2, y: STRIP.top - (number % 2 ? 22 : 7) };
  return [
    ...[...paths].map(([fill, d]) => svg("path", { fill, d })),
    svg("text", { ...titleAt, "text-anchor": "middle", "font-weight": "bold" }, shortened(strip.title, number < 2 ? 18 : 11)),
    ...strip.legend.flatMap(([fill, text], row) => {
      const y = STRIP.top + height + 8 + row * STRIP.legendRow;
      return [
        svg("rect", { x: left, y, width: 10, height: 10, fill }),
        svg("text", { x: left + 14, y: y + 9 }, shortened(text, 9)),
      ];
    }),
  ];
}

function drawTree(alleleStrips) {
  const beside = byId("beside").value;
  const strips = [...alleleStrips, beside === "lineage" ? lineageStrip() : metadataStrip(beside)];
  const { tree } = data.about;
  const width = tree.width + 12 + strips.length * (STRIP.width + STRIP.gap);
  const height = STRIP.top + tree.height + 10 + STRIP.legendRow * Math.max(...strips.map((strip) => strip.legend.length));
  const picture = svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Alleles beside the tree",
      "font-family": tree.fonts, "font-size": 11, fill: "#1c2733" },
    svg("rect", { width, height, fill: "#ffffff" }),
    svg("path", { d: tree.path, fill: "none", stroke: "#5d6b7a", "stroke-width": 0.6, transform: `translate(2 ${STRIP.top})` }),
    strips.flatMap(stripElements),
  );
  picture.addEventListener("pointermove", (event) => {
    const box = picture.getBoundingClientRect();
    const share = (((event.clientY - box.top) * height) / box.height - STRIP.top) / tree.height;
    const sample = data.samples.tips[Math.floor(share * data.samples.tips.length)];
    if (sample === undefined) return;
    byId("sample").textContent = `${data.samples.name[sample]}: ${strips.map((strip) => strip.text(sample)).join(" · ")}`;
  });
  byId("sample").textContent = "Point at a row for its sample.";
  byId("tree").replaceChildren(picture);
}
