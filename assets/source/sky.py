"""An equirectangular golden-hour sky: sky/sunset.jpg. The centre column is -Z, and +X is three quarters across."""

import bpy
import numpy as np
from glb import output

WIDTH, HEIGHT = 2048, 1024
SUN = np.array([-0.75, 0.3, 0.6]) / np.linalg.norm([-0.75, 0.3, 0.6])
HAZE = "f3cfae"


def colour(code):
    return np.array([int(code[i:i + 2], 16) / 255 for i in (0, 2, 4)])


def ramp(value, start, end):
    t = np.clip((value - start) / (end - start), 0, 1)
    return t * t * (3 - 2 * t)


def mix(a, b, amount):
    return a + (b - a) * amount[..., None]


def billows(points, octaves):
    """Fractal value noise in 0..1; sampling it in space leaves no seam."""
    lattice = np.random.RandomState(11).rand(32, 32, 32)
    total = 0
    for octave in range(octaves):
        p = points * 2.03 ** octave + 7.3 * octave
        cell = np.floor(p).astype(int)
        t = ramp(p - cell, 0, 1)
        for corner in np.ndindex(2, 2, 2):
            x, y, z = np.moveaxis((cell + corner) % 32, -1, 0)
            total = total + lattice[x, y, z] * np.where(corner, t, 1 - t).prod(-1) * 0.48 ** octave
    return total / sum(0.48 ** octave for octave in range(octaves))


def upper_half():
    """The sRGB sky, in rows from the horizon up."""
    longitude, latitude = np.meshgrid(((np.arange(WIDTH) + 0.5) / WIDTH - 0.5) * 2 * np.pi,
                                      (np.arange(HEIGHT // 2) + 0.5) / HEIGHT * np.pi)
    direction = np.stack([np.cos(latitude) * np.sin(longitude), np.sin(latitude),
                          -np.cos(latitude) * np.cos(longitude)], -1)
    up, from_sun = direction[..., 1], np.arccos(np.clip(direction @ SUN, -1, 1))
    sky = mix(colour("fbcfa0"), colour("e6bfb8"), ramp(up, 0, 0.22))
    sky = mix(sky, colour("93b1d6"), ramp(up, 0.04, 0.55))
    sky = mix(sky, colour("5683c0"), ramp(up, 0.35, 1.1))
    sky = mix(sky, colour("ffcb85"), 0.9 * np.exp(-(from_sun / 0.62) ** 2))

    layer = direction / (up[..., None] + 0.28) * [2.3, 7.0, 2.3]
    density = billows(layer, 5)
    lit = ramp(billows(layer, 3) - billows(layer + SUN * [0.2, -0.4, 0.2], 3), -0.11, 0.09)
    cloud = mix(colour("cfa5b4"), colour("ffe6c4"), lit)
    cloud = mix(cloud, colour("ffe2a6"), 0.7 * np.exp(-(from_sun / 0.7) ** 2))
    cover = ramp(density, 0.53, 0.63) * ramp(up, 0.015, 0.1) * ramp(up, 0.95, 0.5) * ramp(from_sun, 0.04, 0.3)
    sky = mix(sky, cloud, 0.92 * cover)

    sky = mix(sky, colour("fff0c2"), np.exp(-(from_sun / 0.17) ** 2))
    sky = mix(sky, colour("fffdf2"), ramp(from_sun, 0.055, 0.03))
    return mix(sky, colour(HAZE), ramp(up, 0.06, 0))


def build():
    pixels = np.ones((HEIGHT, WIDTH, 4), np.float32)
    pixels[:HEIGHT // 2, :, :3] = colour(HAZE)
    pixels[HEIGHT // 2:, :, :3] = upper_half()
    image = bpy.data.images.new("sunset", WIDTH, HEIGHT)
    image.pixels.foreach_set(pixels.ravel())
    scene = bpy.context.scene
    scene.view_settings.view_transform = "Standard"
    scene.render.dither_intensity = 0
    scene.render.image_settings.file_format, scene.render.image_settings.quality = "JPEG", 95
    image.save_render(str(output("sky/sunset.jpg")), scene=scene)
