"""Microscopy: a threshold, edges and equalisation in 8 bits."""

import numpy as np

yy, xx = np.mgrid[0:48, 0:64]
image = (180 * np.exp(-((xx - 30) ** 2 + (yy - 20) ** 2) / 150) + (xx * yy) % 17).astype(np.uint8)
counts, edges = np.histogram(image.ravel(), bins=256, range=(0, 256))
weight, moment = np.cumsum(counts) / image.size, np.cumsum(counts * np.arange(256)) / image.size
with np.errstate(divide="ignore", invalid="ignore"):
    between = (moment[-1] * weight - moment) ** 2 / (weight * (1 - weight))
threshold = np.nanargmax(np.where(np.isfinite(between), between, np.nan))
mask = image > threshold
padded = np.pad(image.astype(float), 1, mode="edge")
sobel = np.array([[1, 0, -1], [2, 0, -2], [1, 0, -1]])
gx = sum(sobel[i, j] * padded[i : i + 48, j : j + 64] for i in range(3) for j in range(3))
equalised = (255 * weight).astype(np.uint8)[image]
print(threshold, mask.sum(), np.argwhere(mask).mean(axis=0), np.abs(gx).max())
print(np.dstack([image, equalised, 255 * mask]).shape, equalised[::16, ::16])
