"""Acoustics: a filter, a spectrum and a delay."""

import numpy as np

rate = 1000
t = np.arange(2 * rate) / rate
signal = np.sin(2 * np.pi * 50 * t) + 0.5 * np.sin(2 * np.pi * (120 + 20 * t) * t)
taps = np.sinc(0.16 * (np.arange(61) - 30)) * np.hamming(61)
smooth = np.convolve(signal, taps / taps.sum(), mode="same")
power = np.abs(np.fft.rfft(smooth * np.hanning(len(t)))) ** 2
frequencies = np.fft.rfftfreq(len(t), 1 / rate)
print(frequencies[np.argsort(power)[-1]], 10 * np.log10(power.max()))
frames = np.lib.stride_tricks.sliding_window_view(signal, 128)[::64]
print(frames.shape, np.sqrt(np.mean(frames**2, axis=1))[:3])
lag = np.correlate(np.roll(signal, 37), signal, "full").argmax() - (len(t) - 1)
print("delay", lag, "crossings", np.count_nonzero(np.diff(np.signbit(smooth - 0.01))))
