"""Files of genotypes, each streamed as chunks of loci in bounded memory."""
