"""Quantum mechanics: levels of a well, and a packet that meets a barrier."""

import numpy as np

x, dx = np.linspace(-20, 20, 256, endpoint=False, retstep=True)
off = np.ones(len(x) - 1)
H = (2 * np.eye(len(x)) - np.diag(off, 1) - np.diag(off, -1)) / (2 * dx**2) + np.diag(x**2 / 2)
print(np.linalg.eigvalsh(H)[:4])
k = 2 * np.pi * np.fft.fftfreq(x.size, d=dx)
psi = np.exp(-((x + 8) ** 2) / 4 + 2j * x)
psi /= np.sqrt(np.vdot(psi, psi).real * dx)
half = np.exp(-0.025j * np.where(np.abs(x) < 0.5, 2.0, 0.0))
for _ in range(140):
    psi = half * np.fft.ifft(np.exp(-0.025j * k**2) * np.fft.fft(half * psi))
print("transmitted %.5f" % (np.sum(np.abs(psi[x > 0]) ** 2) * dx))
