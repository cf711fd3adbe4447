// The tables that payload.py packed, and what follows from them.

const ARRAYS = { uint8: Uint8Array, int32: Int32Array, float32: Float32Array, float64: Float64Array };
const MISSING = -1;
const data = { metadata: {} };

async function loadData() {
  const text = atob(byId("payload").textContent);
  const bytes = new Uint8Array(text.length);
  for (let n = 0; n < text.length; n++) bytes[n] = text.charCodeAt(n);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(stream).arrayBuffer();
  const headerBytes = new DataView(buffer).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 8, headerBytes)));
  let offset = 8 + headerBytes;
  for (const [table, column, type, length, labels] of header.columns) {
    const values = new ARRAYS[type](buffer, offset, length);
    offset += Math.ceil(values.byteLength / 8) * 8;
    (data[table] ??= {})[column] = labels ? Array.from(values, (index) => labels[index]) : values;
  }
  data.about = header.about;
  data.about.severalSequences = data.replicons.is_gene.filter((isGene) => !isGene).length > 1;
}

const rowCount = (table) => data[table].index1.length;
const endsOf = (table, row) => [data[table].index1[row], data[table].index2[row]];

// From 0, or -1 if the row belongs to no listed finding.
const findingOf = (table, row) => (table === "findings" ? row : (data[table].finding?.[row] ?? 0) - 1);

function distanceOf(table, row) {
  const [one, other] = endsOf(table, row);
  const { replicon, pos } = data.loci;
  if (replicon[one] !== replicon[other]) return Infinity;
  const along = Math.abs(pos[one] - pos[other]);
  return Math.min(along, (data.replicons.circumference[replicon[one]] || Infinity) - along);
}

function distanceText(distance) {
  if (distance === Infinity) return "";
  if (!data.about.hasPositions) return whole(distance);
  return distance < 1000 ? `${distance} bp` : `${whole(distance / 1000)} kb`;
}

function positionText(locus) {
  const replicon = data.loci.replicon[locus];
  if (data.replicons.is_gene[replicon]) return "";
  return (data.about.severalSequences ? `${data.replicons.name[replicon]}:` : "") + whole(data.loci.pos[locus]);
}

// What is known of one end of a row.
function describe(table, row, end) {
  const { loci, genes } = data;
  const locus = endsOf(table, row)[end];
  const gene = table === "gene_pairs" ? data[table][`gene_index${end + 1}`][row] : loci.gene[locus];
  const named = gene >= 0 && (table === "gene_pairs" || !genes.is_window[gene]);
  const flanks = [...new Set([loci.left[locus], loci.right[locus]])]
    .filter((flank) => flank >= 0)
    .map((flank) => genes.name[flank]);
  const beside = flanks.length ? `near ${flanks.join(", ")}` : "";
  // Where genes overlap, a codon belongs to one of them.
  const ownCodon = gene === loci.gene[locus];
  return {
    locus,
    title: named ? genes.name[gene] : positionText(locus),
    detail: named ? genes.product[gene] : beside,
    tag: named && genes.locus_tag[gene] !== genes.name[gene] ? genes.locus_tag[gene] : "",
    position: named ? positionText(locus) : "",
    codon: (ownCodon && loci.codon?.[locus]) || "",
    protein: (ownCodon && loci.protein?.[locus]) || "",
  };
}

// Each sample's allele number, and the alleles' spellings; null if the calls were not kept.
function callsOf(locus) {
  const index = data.loci.calls[locus];
  if (index < 0) return null;
  const { bits, planes, alleles, labels } = data.calls;
  const names = labels.slice(alleles[index], alleles[index + 1]);
  const states = new Int8Array(data.samples.name.length);
  const planeBytes = 8 * Math.ceil(states.length / 64);
  for (let plane = planes[index], allele = 1; plane < planes[index + 1]; plane++, allele++) {
    for (let sample = 0; sample < states.length; sample++) {
      const carries = (bits[plane * planeBytes + (sample >> 3)] >> (sample & 7)) & 1;
      if (carries) states[sample] = allele < names.length ? allele : MISSING;
    }
  }
  return { states, names };
}
