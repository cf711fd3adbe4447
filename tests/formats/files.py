"""Plain writers of each format, and a plain view of what was read."""

import struct
import zlib

import numpy as np

from ccdca_hpc import Input, import_genotypes
from ccdca_hpc.model.planes import MISSING

VCF_HEAD = "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT"


def random_letters(seed, samples=7, columns=30, alphabet="ACGTN"):
    """Every column varies."""
    letters = np.random.default_rng(seed).choice(list(alphabet), (samples, columns))
    letters[0], letters[-1] = alphabet[0], alphabet[1]
    return letters


def names_of(letters):
    return [f"s#{n}" for n in range(len(letters))]


def fasta(letters, names=None, line=None):
    rows = ["".join(row) for row in letters]
    line = line or len(rows[0])
    bodies = ["\n".join(row[start : start + line] for start in range(0, len(row), line)) for row in rows]
    return "".join(f">{name}\n{body}\n" for name, body in zip(names or names_of(rows), bodies, strict=True))


def phylip(letters, line=None, interleaved=True):
    rows = ["".join(row) for row in letters]
    line = line or len(rows[0])
    pieces = [[row[start : start + line] for start in range(0, len(row), line)] for row in rows]
    for name, parts in zip(names_of(rows), pieces, strict=True):
        parts[0] = f"{name}  {parts[0]}"
    groups = zip(*pieces, strict=True) if interleaved else pieces
    return f" {len(rows)} {len(rows[0])}\n" + "\n".join("\n".join(group) + "\n" for group in groups)


def vcf(records, names="abcd", contigs=None):
    """A record is "CHROM POS REF ALT call call …", with FILTER=… or FORMAT=… anywhere in it."""
    lines = ["##fileformat=VCFv4.2", '##FORMAT=<ID=GT,Number=1,Type=String,Description="">']
    lines += ['##FORMAT=<ID=DP,Number=1,Type=Integer,Description="">', '##FILTER=<ID=low,Description="">']
    for name, length in (contigs or {"c": 1_000_000}).items():
        lines.append(f"##contig=<ID={name}{f',length={length}' if length else ''}>")
    lines.append("\t".join([VCF_HEAD, *names]))
    for record in records:
        more = dict(word.split("=") for word in record.split() if "=" in word)
        chrom, position, ref, alt, *calls = (word for word in record.split() if "=" not in word)
        fixed = [
            chrom,
            position,
            ".",
            ref,
            alt,
            ".",
            more.get("FILTER", "PASS"),
            ".",
            more.get("FORMAT", "GT"),
        ]
        lines.append("\t".join(fixed + calls))
    return "\n".join(lines) + "\n"


def vcf_of(letters, positions, call="{0}", seed=0):
    """The alleles of each record are in a random order."""
    rng, records = np.random.default_rng(seed), []
    for position, column in zip(positions, letters.T, strict=True):
        alleles = rng.permutation(list("ACGT")).tolist()
        calls = [call.format(alleles.index(base) if base in alleles else ".") for base in column]
        keys = "FORMAT=GT:DP" if ":" in call else ""
        records.append(f"c {position} {alleles[0]} {','.join(alleles[1:])} {keys} {' '.join(calls)}")
    return vcf(records, names_of(letters))


def as_bcf(path):
    from cyvcf2 import VCF, Writer

    source, target = VCF(str(path)), path.with_suffix(".bcf")
    writer = Writer(str(target), source, "wb")
    for record in source:
        writer.write_record(record)
    writer.close()
    return target


def write_plink(prefix, copies, positions):
    """`copies` is [sample, locus] of allele A, beside G; negative where missing."""
    codes = np.array([3, 2, 0, 1])[copies.T]
    codes = np.pad(codes, ((0, 0), (0, -len(copies) % 4))).reshape(len(codes), -1, 4)
    packed = (codes << np.arange(0, 8, 2)).sum(2).astype(np.uint8)
    prefix.with_suffix(".bed").write_bytes(b"\x6c\x1b\x01" + packed.tobytes())
    prefix.with_suffix(".bim").write_text("".join(f"c\t.\t0\t{position}\tA\tG\n" for position in positions))
    prefix.with_suffix(".fam").write_text("".join(f"0 {name} 0 0 0 -9\n" for name in names_of(copies)))
    return prefix.with_suffix(".bed")


def bgzip(content, block=200):
    packed = b""
    for piece in [*(content[start : start + block] for start in range(0, len(content), block)), b""]:
        body = zlib.compress(piece, wbits=-15)
        packed += bytes.fromhex("1f8b08040000000000ff060042430200") + struct.pack("<H", len(body) + 25)
        packed += body + struct.pack("<II", zlib.crc32(piece), len(piece))
    return packed


class Folder:
    def __init__(self, path):
        self.path = path

    def write(self, content, name="input"):
        (self.path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return self.path / name

    def load(self, source, **options):
        """Text or bytes are written to a file first, also for options that name a file."""
        kinds = {field.name: declared.metavar for field, declared in Input.declared()}
        for name, value in options.items():
            if kinds.get(name) == "FILE" and isinstance(value, str | bytes):
                options[name] = self.write(value, name)
        source = self.write(source) if isinstance(source, str | bytes) else source
        output = self.path / f"{len(list(self.path.iterdir()))}.h5"
        return import_genotypes(Input(source, **options), output)


def calls(store):
    """[sample, locus] of labels, with N for a missing call."""
    genotypes = store.read(slice(0, store.loci))
    states = genotypes.planes.states()
    allele = genotypes.planes.allele_offsets[:-1, None] + np.where(states == MISSING, 0, states)
    return np.where(states == MISSING, "N", genotypes.labels[genotypes.label[allele]]).T


def content(store):
    """Everything that a result depends on, but for the sequences' names and lengths."""
    genotypes = store.read(slice(0, store.loci))
    arrays = store.samples, genotypes.loci.position, genotypes.planes.states(), genotypes.dosage, calls(store)
    return [array.tolist() for array in arrays]


def positions(store):
    return content(store)[1]
