"""Ecology: a survey's table goes to a file, and its diversity is summed up."""

import os
import tempfile

import numpy as np

plots, species = np.divmod(np.arange(96), 8)
table = np.column_stack((plots, species, (plots * 7 + species**3) % 11))
with tempfile.TemporaryDirectory() as folder:
    path = os.path.join(folder, "survey.csv")
    np.savetxt(path, table, fmt="%d", delimiter=",", header="plot,species,count", comments="")
    plot, kind, count = np.loadtxt(path, delimiter=",", skiprows=1, unpack=True)
counts = np.zeros((int(plot.max()) + 1, int(kind.max()) + 1))
counts[plot.astype(int), kind.astype(int)] = count
p = counts / counts.sum(1)[:, np.newaxis]
shannon = -np.sum(p * np.log(p, out=np.zeros_like(p), where=p > 0), axis=1)
richness = np.apply_along_axis(np.count_nonzero, 1, counts)
print(shannon.round(3), np.lexsort((np.arange(12), -richness)))
print(np.select([shannon > 1.9, shannon > 1.8], [2, 1]), np.cov(shannon, richness))
