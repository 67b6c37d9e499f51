"""Climate: weighted means of a field with gaps, anomalies and a trend."""

import numpy as np

lat, lon, months = np.linspace(-85, 85, 18), np.arange(0, 360, 20), np.arange(60)
T = 28 * np.cos(np.deg2rad(lat))[:, None] + 2 * np.sin(np.radians(lon))
T = T + (0.01 * months + 5 * np.sin(2 * np.pi * months / 12))[:, None, None]
T[::7, 3:5, ::4] = np.nan
anomaly = T - np.tile(np.nanmean(T.reshape(-1, 12, 18, 18), axis=0), (5, 1, 1))
series = np.average(np.nanmean(anomaly, axis=2), axis=1, weights=np.cos(np.deg2rad(lat)))
trend = np.poly1d(np.polyfit(months / 12, series, 1))
print(np.isnan(T).sum(), trend(4), np.nanmax(T), np.nanpercentile(T, [5, 95]))
d_lat, d_lon = np.gradient(T[1], lat, lon)
print(np.hypot(d_lat, d_lon).max())
