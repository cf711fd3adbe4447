// Each word of a query must match one end of a row. Words are tested once a gene, never once a row.

function matchingRows(table, { query, onlySignificant, onlyChanges }) {
  const tests = query.toLowerCase().split(/\s+/).filter(Boolean).map((word) => rowTest(table, word));
  if (onlySignificant) tests.push((row) => data[table].significant[row]);
  if (onlyChanges) {
    const changes = data.loci.protein.map((text) => /[A-Z*](,|$)/.test(text));
    tests.push((row) => changes[data[table].index1[row]] && changes[data[table].index2[row]]);
  }
  const rows = [];
  for (let row = 0, count = rowCount(table); row < count; row++) {
    if (tests.every((test) => test(row))) rows.push(row);
  }
  return rows;
}

function rowTest(table, word) {
  if (/^#\d+$/.test(word)) return (row) => findingOf(table, row) + 1 === Number(word.slice(1));
  const { genes, loci, replicons } = data;
  const has = (text) => text.toLowerCase().includes(word);
  const range = word.replaceAll(",", "").match(/^(\d+)(?:[-–](\d+))?$/);
  const [low, high] = range ? [Number(range[1]), Number(range[2] ?? range[1])] : [NaN, NaN];
  const replicon = replicons.name.map(has);
  const named = genes.name.map(
    (name, gene) => !genes.is_window[gene] && (has(name) || has(genes.locus_tag[gene]) || has(genes.product[gene])),
  );
  const inSequence = (index) => !range && replicon[index];
  if (table === "gene_pairs") {
    const hit = named.map((isNamed, gene) => {
      const [started, unended] = [genes.start[gene] <= high, low <= genes.end[gene]];
      const overlaps = genes.start[gene] > genes.end[gene] ? started || unended : started && unended;
      return isNamed || overlaps || inSequence(genes.replicon[gene]);
    });
    return (row) => hit[data[table].gene_index1[row]] || hit[data[table].gene_index2[row]];
  }
  const hit = Uint8Array.from(loci.pos, (position, locus) => {
    const byGene = [loci.gene, loci.left, loci.right].some((column) => column[locus] >= 0 && named[column[locus]]);
    const byChange = loci.protein?.[locus].toLowerCase() === word;
    return byGene || byChange || (low <= position && position <= high) || inSequence(loci.replicon[locus]);
  });
  return (row) => hit[data[table].index1[row]] || hit[data[table].index2[row]];
}
