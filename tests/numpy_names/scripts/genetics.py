"""Genetics: allele frequencies, components and k-mers."""

import numpy as np

people, sites = np.indices((40, 60))
genotypes = ((people * sites + (people > 19) * sites**2) % 7 % 3).astype(np.int8)
p = genotypes.mean(axis=0) / 2
kept = (p > 0.05) & (p < 0.95)
Z = (genotypes[:, kept] - 2 * p[kept]) / np.sqrt(2 * p * (1 - p))[kept]
U, s, Vt = np.linalg.svd(Z, full_matrices=False)
print(kept.sum(), (s**2 / np.sum(s**2))[:3], np.corrcoef(Z.T)[np.triu_indices(5, 1)].max())
bases = np.array(["ACGT".index(c) for c in "ACGTTGCATGTCGCATGATGCATGAGAGCT"])
codes = bases[:-2] * 16 + bases[1:-1] * 4 + bases[2:]
kmers, counts = np.unique(codes, return_counts=True)
print({int(k): int(c) for k, c in zip(kmers, counts, strict=True) if c > 2})
