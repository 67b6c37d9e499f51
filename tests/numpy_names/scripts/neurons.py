"""Neuroscience: leaky neurons, their spikes and their intervals."""

import numpy as np

current = np.linspace(1.0, 3.1, 12)
v = np.zeros_like(current)
spikes = np.zeros((400, v.size), dtype=bool)
for step in range(400):
    v += 0.05 * (current - v)
    fired = v >= 1.2
    spikes[step], v[fired] = fired, 0
times, cells = np.nonzero(spikes)
intervals = np.concatenate([np.diff(times[cells == c]) for c in np.unique(cells)])
print(spikes.sum(0), np.median(intervals), np.ptp(intervals))
print(np.bincount(np.digitize(intervals, [10, 20, 40])), np.searchsorted(times, 200))
