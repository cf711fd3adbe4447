"""The one loop over all pairs of loci, and what it keeps of them."""
