"""What GFF3 and GenBank share: features on named sequences, which are gathered into genes."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ccdca_hpc.errors import InputError
from ccdca_hpc.model.annotation import Annotation, CodingParts, Genes
from ccdca_hpc.model.loci import Replicon

Span = tuple[int, int]
BACTERIAL_CODE = 11
LONGEST_TEXT = 200
"""Arrays of text are as wide as their longest entry."""


def is_gene(kind: str) -> bool:
    return kind in ("gene", "pseudogene") or kind.endswith("_gene")


def is_wanted(kind: str) -> bool:
    return kind == "cds" or kind.endswith(("rna", "transcript")) or is_gene(kind)


@dataclass
class Feature:
    """Kinds and the keys of attributes are in lower case. A span across the origin may end past the length."""

    place: str
    sequence: str
    kind: str
    spans: list[Span]
    strand: int
    phase: int
    attributes: dict[str, str]


@dataclass
class Sequences:
    """What a file says of its sequences, which keep the order of their first mention."""

    path: str
    lengths: dict[str, int | None] = field(default_factory=dict)
    letters: dict[str, bytes] = field(default_factory=dict)
    circular: dict[str, bool] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)

    def mention(self, name: str, length: int | None = None) -> None:
        known = self.lengths.get(name)
        if known and length and known != length:
            raise InputError(
                f"{self.path}: gives {name[:60]} both {known:,} and {length:,} bp; "
                "copy the file again if it is cut short"
            )
        self.lengths[name] = known or length or None

    def add_letters(self, name: str, letters: bytes) -> None:
        if name in self.letters:
            raise InputError(f"{self.path}: holds two sequences named {name[:60]}; give one genome")
        self.mention(name, len(letters))
        if letters:
            self.letters[name] = letters.upper()


def assemble(features: Iterable[Feature], sequences: Sequences) -> Annotation:
    groups = _group(list(features))
    number = {name: index for index, name in enumerate(sequences.lengths)}
    places: list[tuple[int, ...]] = []
    texts, parts = [], []

    def extent(group: list[Feature]) -> Span:
        return _extent(
            [span for feature in group for span in feature.spans], sequences.lengths[group[0].sequence]
        )

    for group in sorted(groups, key=lambda group: (number[group[0].sequence], extent(group))):
        sequence, length = group[0].sequence, sequences.lengths[group[0].sequence]
        for feature in group:
            if length and any(start > length or end - start >= length for start, end in feature.spans):
                raise InputError(
                    f"{sequences.path}, {feature.place}: lies beyond the end of {sequence[:60]} "
                    f"({length:,} bp); correct the feature or the length"
                )
        start, end = extent(group)
        parts += [(len(places), *part) for part in _coding_parts(group, length)]
        places.append((number[sequence], start, end, group[0].strand))
        texts.append(_names(group, f"{sequence}:{start}-{end}"))
    return Annotation(
        sequences.path,
        tuple(
            Replicon(name, length, bool(length) and sequences.circular.get(name, False))
            for name, length in sequences.lengths.items()
        ),
        Genes(
            *np.array(places, np.int64).reshape(-1, 4).T,
            *(np.array([text[column][:LONGEST_TEXT] for text in texts], str) for column in range(3)),
        ),
        CodingParts(*np.array(parts, np.int64).reshape(-1, 6).T),
        {number[name]: letters for name, letters in sequences.letters.items()},
        sequences.circular,
        {alias: number[name] for alias, name in sequences.aliases.items()},
    )


def _group(features: list[Feature]) -> list[list[Feature]]:
    """A feature belongs to its eldest parent, or else to a gene of the same tag that it overlaps."""
    by_id: dict[tuple[str, str], Feature] = {}
    by_tag: dict[tuple[str, str], list[Feature]] = {}
    for feature in features:
        if "id" in feature.attributes:
            by_id.setdefault((feature.sequence, feature.attributes["id"]), feature)
        if is_gene(feature.kind):
            by_tag.setdefault(_tag(feature), []).append(feature)

    def parent_of(feature: Feature) -> Feature:
        if parent := by_id.get((feature.sequence, feature.attributes.get("parent", ""))):
            return parent
        same = by_id.get((feature.sequence, feature.attributes.get("id", "")), feature)
        if same is not feature and _tag(same) == _tag(feature):
            return same  # a further line of one feature
        if is_gene(feature.kind) or not _tag(feature)[1]:
            return feature
        start, end = feature.spans[0]
        holders = (
            gene
            for gene in by_tag.get(_tag(feature), ())
            if any(start <= last and first <= end for first, last in gene.spans)
        )
        return next(holders, feature)

    groups: dict[int, list[Feature]] = {}
    for feature in features:
        eldest = parent_of(parent_of(parent_of(feature)))  # a line of a CDS, the CDS, its transcript
        groups.setdefault(id(eldest), []).append(feature)
    return [sorted(group, key=lambda feature: not is_gene(feature.kind)) for group in groups.values()]


def _tag(feature: Feature) -> tuple[str, str]:
    return feature.sequence, feature.attributes.get("locus_tag") or feature.attributes.get("gene", "")


def _names(group: list[Feature], place: str) -> tuple[str, str, str]:
    def first(key: str) -> str:
        return next((" ".join(f.attributes[key].split()) for f in group if f.attributes.get(key)), "")

    product = first("product") or first("description")
    tag = first("locus_tag") or first("gene_id") or first("id")
    name = group[0].attributes.get("name", "").strip()
    # On a CDS, Bakta puts the product in Name and RefSeq the protein's accession.
    symbol = first("gene") or ("" if name in (product, first("protein_id")) else name)
    return symbol or tag or place, tag, product


def _unwrapped(spans: list[Span], length: int | None) -> list[Span]:
    """In order. Of spans that meet at the origin, those after it are moved on by one length."""
    spans = sorted(set(spans))
    if not length or spans[0][0] != 1 or max(end for _, end in spans) != length:
        return spans
    widest, after, reached = 0, 0, 0
    for index, (start, end) in enumerate(spans):
        widest, after = max((widest, after), (start - reached - 1, index))
        reached = max(reached, end)
    if not widest:
        return spans
    return spans[after:] + [(start + length, end + length) for start, end in spans[:after]]


def _wrapped(position: int, length: int | None) -> int:
    return (position - 1) % length + 1 if length else position


def _extent(spans: list[Span], length: int | None) -> Span:
    spans = _unwrapped(spans, length)
    return spans[0][0], _wrapped(max(end for _, end in spans), length)


def _coding_parts(group: list[Feature], length: int | None) -> list[tuple[int, ...]]:
    """Of the gene's longest protein. A pseudogene has no reading frame to rely on."""
    proteins: dict[str, list[Feature]] = {}
    for feature in group:
        if feature.kind == "pseudogene" or {"pseudo", "pseudogene"} & feature.attributes.keys():
            return []
        if feature.kind == "cds" and feature.strand:
            key = feature.attributes.get("parent") or feature.attributes.get("id", feature.place)
            proteins.setdefault(key, []).append(feature)
    if not proteins:
        return []
    lines = max(proteins.values(), key=lambda lines: sum(b - a + 1 for f in lines for a, b in f.spans))
    spans: list[Span] = []
    for start, end in _unwrapped([span for line in lines for span in line.spans], length):
        spans.append((spans.pop()[0] if spans and spans[-1][1] + 1 == start else start, end))
    forward = lines[0].strand > 0
    opening = spans[0][0] if forward else spans[-1][1]
    phases = {_wrapped(span[not forward], length): line.phase for line in lines for span in line.spans}
    phase = phases.get(_wrapped(opening, length), 0)
    code = lines[0].attributes.get("transl_table", "")[:3]
    parts: list[tuple[int, ...]] = []
    before = -phase
    for start, end in spans if forward else reversed(spans):
        place = _wrapped(start, length), _wrapped(end, length)
        parts.append((*place, end - start + 1, before, int(code) if code.isdecimal() else BACTERIAL_CODE))
        before += end - start + 1
    return parts
