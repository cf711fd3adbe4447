"""What lies at each locus: its gene, its codon, and the sequence around it."""
