#!/usr/bin/env python3
"""Writes the demo scenes' textures to hosts/examples/parts."""

import struct
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.float64]
Rgb = tuple[int, int, int]

FOLDER = Path(__file__).resolve().parent.parent / "hosts/examples/parts"


def save(name: str, picture: Field) -> None:
    """Writes sRGB values from 0 to 255 as a PNG, with a palette if they fit one."""
    pixels = np.clip(np.round(picture), 0, 255).astype(np.uint8)
    height, width, _ = pixels.shape
    palette, indices = np.unique(pixels.reshape(-1, 3), axis=0, return_inverse=True)
    has_palette = len(palette) <= 256
    rows = (indices.astype(np.uint8) if has_palette else pixels).reshape(height, -1)
    chunks = [
        (b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 3 if has_palette else 2, 0, 0, 0)),
        *([(b"PLTE", palette.tobytes())] if has_palette else []),
        (b"IDAT", zlib.compress(np.pad(rows, ((0, 0), (1, 0))).tobytes(), 9)),
        (b"IEND", b""),
    ]
    body = (struct.pack(">I", len(d)) + kind + d + struct.pack(">I", zlib.crc32(kind + d)) for kind, d in chunks)
    (FOLDER / name).write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(body))


def grid(width: int, height: int) -> tuple[Field, Field]:
    """The UVs of each texel's centre."""
    v, u = np.indices((height, width)) + 0.5
    return u / width, v / height


def noise(size: int, seed: int, slope: float, lowest: float, stretch: float = 1.0) -> Field:
    """Noise of unit variance that tiles. Above `lowest` cycles, its amplitude falls as frequency to the `slope`."""
    cycles = np.fft.fftfreq(size, 1 / size)
    amplitude = (lowest**2 + (cycles[None, :] * stretch) ** 2 + cycles[:, None] ** 2) ** (-slope / 2)
    field = np.fft.ifft2(np.fft.fft2(np.random.default_rng(seed).normal(size=(size, size))) * amplitude).real
    return np.asarray((field - field.mean()) / field.std())


def ramp(values: Field, colours: Sequence[Rgb], steps: int) -> Field:
    """Colours for values from 0 to 1, in so many steps, which keeps the file small."""
    stepped, stops = np.round(np.clip(values, 0, 1) * (steps - 1)) / (steps - 1), np.linspace(0, 1, len(colours))
    return np.stack([np.interp(stepped, stops, channel) for channel in zip(*colours, strict=True)], axis=-1)


def parquet() -> Field:
    """Herringbone, in blocks five times as long as wide."""
    size, length = 480, 5
    u, v = grid(size, size)
    x, y = u * 4 * length, v * 4 * length
    column, row = x.astype(int), y.astype(int)
    phase = (column - row) % (2 * length)
    lies = phase < length
    along = np.where(lies, phase + x % 1, 2 * length - 1 - phase + y % 1)
    across = np.where(lies, y, x) % 1
    start = np.where(lies, column - phase, column), np.where(lies, row, row - (2 * length - 1 - phase))
    tone = np.random.default_rng(1).normal(size=(4 * length, 4 * length))[start[0] % 20, start[1] % 20]
    grain = noise(size, 2, 0.9, 30, stretch=12)
    joint = (across < 0.04) | (along < 0.04)
    level = 0.58 + 0.11 * tone + 0.06 * np.where(lies, grain, grain.T) - 0.35 * joint
    return ramp(level, [(52, 32, 20), (128, 88, 56), (184, 142, 98)], 20)


def walnut() -> Field:
    return ramp(0.5 + 0.17 * noise(128, 3, 1.0, 10, stretch=10), [(58, 36, 24), (132, 90, 58)], 12)


def rug() -> Field:
    u, v = grid(480, 320)
    x, y = (u - 0.5) * 3, (v - 0.5) * 2
    edge = np.minimum(1.5 - abs(x), 1 - abs(y))
    diamond = abs((x * 2.5) % 1 - 0.5) + abs((y * 2.5) % 1 - 0.5)
    small = abs((x * 10) % 1 - 0.5) + abs((y * 10) % 1 - 0.5)
    field = np.select([diamond < 0.1, diamond < 0.2, abs(diamond - 0.5) < 0.03, diamond > 0.85], [3, 1, 2, 1], 0)
    bands = [edge < 0.04, edge < 0.08, edge < 0.1, edge < 0.2, edge < 0.22, edge < 0.26]
    yarn = np.select(bands, [2, 0, 2, np.where(small < 0.3, 3, 1), 2, 1], field)
    colours = np.array([(112, 54, 44), (44, 54, 70), (180, 164, 138), (186, 130, 66)])
    wear = np.clip(np.round(noise(480, 4, 0.6, 8)[:320] * 0.8), -1, 1)
    return np.asarray(colours[yarn] * (1 + 0.08 * wear[..., None]))


def landscape() -> Field:
    """Ranges of hills under a low sun. The pictures on the wall each show a third of it."""
    u, v = grid(768, 352)
    picture = ramp(v * 1.8, [(232, 222, 200), (238, 204, 160)], 16)
    picture[np.hypot((u - 0.56) * 768 / 352, v - 0.3) < 0.13] = (206, 84, 46)
    for index, colour in enumerate([(190, 180, 166), (136, 152, 152), (80, 112, 124), (42, 70, 88), (22, 36, 52)]):
        picture[v > 0.42 + 0.115 * index + 0.05 * noise(768, 10 + index, 2.3, 3)[0]] = colour
    return picture


def dusk() -> Field:
    """Wooded hills after sunset, for the window."""
    _, v = grid(1024, 1024)
    picture = ramp(v * 1.7, [(30, 52, 120), (58, 96, 170), (130, 140, 190), (250, 176, 130)], 150)
    picture[v > 0.57 + 0.015 * noise(1024, 20, 2.0, 3)[0]] = (52, 60, 104)
    picture[v > 0.63 + 0.012 * noise(1024, 21, 1.6, 14)[0]] = (18, 26, 50)
    return picture


def glow() -> Field:
    """A lamp's shade from hem to top: brightest beside the bulb."""
    _, v = grid(2, 64)
    level = (1 + ((v - 0.45) / 0.42) ** 2) ** -1.5 * np.where(abs(v - 0.5) > 0.465, 0.4, 1)
    return ramp(level, [(120, 66, 26), (214, 158, 92), (255, 222, 164)], 128)


def planet() -> Field:
    """Sea, land and cloud, in a square that tiles."""
    size = 1024
    height = noise(size, 31, 1.9, 2.5) - 0.25
    sea = ramp(1 + height * 3, [(4, 16, 36), (6, 28, 50), (18, 82, 92)], 6)
    dryness = 0.2 + 0.25 * height + 0.17 * noise(size, 32, 1.35, 4)
    land = ramp(dryness, [(44, 76, 28), (84, 102, 38), (146, 128, 62), (190, 162, 96)], 9)
    row, column = np.indices((size, size))
    wind = [np.round(noise(size, seed, 4.0, 3) * 24).astype(int) for seed in (33, 34)]
    fronts = noise(size, 35, 1.6, 5, stretch=1.8)[(row + wind[0]) % size, (column + wind[1]) % size]
    cloud = np.round(np.clip((fronts + 0.3 * noise(size, 36, 1.2, 90) - 0.45) / 1.5, 0, 1) * 8)[..., None] / 8
    shade = np.where((np.roll(cloud, (2, 2), axis=(0, 1)) > 0.2) & (cloud == 0), 0.6, 1)
    ground = np.where(height[..., None] > 0, land, sea) * shade
    return np.asarray(ground + (np.array((228, 243, 255)) - ground) * cloud**0.7)


def cells() -> Field:
    """Eight by eight solar cells with cropped corners, on amber film."""
    u, v = grid(256, 256)
    x, y = abs(u * 8 % 1 - 0.5), abs(v * 8 % 1 - 0.5)
    tone = np.random.default_rng(40).random((8, 8))[(v * 8).astype(int), (u * 8).astype(int)]
    picture = ramp(tone, [(70, 40, 24), (128, 76, 32)], 8)
    picture[abs(x - 0.2) < 0.015] = (170, 124, 70)
    picture[(np.maximum(x, y) > 0.47) | (x + y > 0.84)] = (214, 150, 64)
    return picture


def hull() -> Field:
    """Four by four riveted plates."""
    u, v = grid(1280, 1280)
    x, y = 0.5 - abs(u * 4 % 1 - 0.5), 0.5 - abs(v * 4 % 1 - 0.5)
    level = 0.72 + 0.28 * np.random.default_rng(41).random((4, 4))[(v * 4).astype(int), (u * 4).astype(int)]
    level[np.hypot(np.minimum(x, y) - 0.05, np.maximum(x, y) % 0.1 - 0.05) < 0.008] = 0.45
    level[np.minimum(x, y) < 0.004] = 0.1
    return ramp(level, [(50, 52, 56), (226, 226, 222)], 32)


def creases() -> Field:
    """The normals of crumpled foil: facets around random points."""
    chance = np.random.default_rng(42)
    u, v = grid(256, 256)
    tilt = np.zeros((256, 256, 2))
    for count, steepness in ((24, 0.16), (160, 0.12)):
        x, y = chance.random((2, count))
        distance = np.hypot((u[..., None] - x + 0.5) % 1 - 0.5, (v[..., None] - y + 0.5) % 1 - 0.5)
        tilt += chance.normal(0, steepness, (count, 2))[distance.argmin(axis=-1)]
    normal = np.dstack([tilt, np.ones_like(u)])
    return np.asarray((normal / np.linalg.norm(normal, axis=-1, keepdims=True) + 1) * 127.5)


def main() -> None:
    for texture in (parquet, walnut, rug, landscape, dusk, glow, planet, cells, hull, creases):
        save(f"{texture.__name__}.png", texture())


if __name__ == "__main__":
    main()
