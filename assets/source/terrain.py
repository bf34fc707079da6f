"""The island's ground and paving, its pier, the sea and the far islands."""

from math import radians, sin, sqrt

from palette import DIRT, GRASS, LEAF, MEADOW, SAND, STONE, TIMBER, WOOD
from shapes import Mesh, Y, fade, mottle, polar, ramp, rgb

SEA_LEVEL = -1.2
PIER_START, PIER_END = 31.6, 42
BEARINGS = range(0, 360, 6)
MORTAR = rgb("a8957c")
FLAGS = [rgb(code) for code in ("dcc8a8", "d3bd9d", "e0cfb2", "cdb99f", "d9bf9c")]


def coast(bearing):
    """How far the level ground reaches."""
    a = radians(bearing)
    return PIER_START + abs(sin(a / 2)) ** 0.8 * (2.2 + 1.2 * sin(3 * a + 1) + 0.8 * sin(7 * a))


def ground(shadows):
    """The land, darkened round each (centre, radius) in `shadows`."""
    def grass(p):
        colour = GRASS.lerp(MEADOW, ramp(mottle(p, 7) + 0.4 * mottle(p, 2.3), -0.5, 0.7))
        shade = max(ramp((p - centre).length, radius + 1.5, radius * 0.5) for centre, radius in shadows)
        return colour.lerp(LEAF * 0.75, 0.65 * shade)

    def road(p):
        return DIRT * (1 + 0.15 * mottle(p, 3) - 0.16 * (abs(abs(p.length - 26) - 0.8) < 0.1))

    def verge(p):
        return road(p) if 23.9 < p.length < 28.1 else grass(p)

    beach = fade(SAND * rgb("e2dcc8"), SAND, -1.3, -0.7)
    radii = [23.7, 21, 19, 17, 15, 13, 11, 9]
    rings = [[polar(b, coast(b) + out, y) for b in BEARINGS]
             for out, y in ((5, -1.6), (2.4, -0.85), (0.7, -0.5), (0, 0), (-1.6, 0))]
    rings += [[polar(b, r) for b in BEARINGS] for r in [28.3, 28, 26.8, 26, 25.2, 24] + radii + [0]]
    m = Mesh()
    m.loft(rings[:4], [beach, beach, fade(DIRT * 0.8, GRASS * 0.8, -0.5, 0)], True)
    m.loft(rings[3:], [grass] * 2 + [verge] * 6 + [grass] * (len(radii) - 1) + [MORTAR], True)
    return m


def paving(rng, doors):
    """The square, the lane, and stepping stones out to each (bearing, distance) in `doors`."""
    m = Mesh()

    def flag(points, colour=None):
        m.face([p + Y * 0.02 for p in points], colour or rng.choice(FLAGS))

    flag([polar(30 * i, 0.72) for i in range(12)], rgb("c98f6b"))
    for row in range(1, 12):
        inner, outer = 0.75 * row + 0.015, 0.75 * row + 0.735
        count = max(12, round(outer * 6.2))
        gap = 1.1 / outer
        for i in range(count):
            a, b = (i + row * 0.37) * 360 / count + gap, (i + 1 + row * 0.37) * 360 / count - gap
            accent = rgb("c9997a") * rng.uniform(0.88, 1.1) if row in (3, 11) else None
            flag([polar(a, inner), polar(a, outer), polar(b, outer), polar(b, inner)], accent)

    def lane(x, radius):
        return polar(90, x) + polar(0, sqrt(radius * radius - x * x))

    for start, end in ((9.0, 24.0), (28.0, PIER_START)):
        for x in (-2, -1, 0, 1):
            m.face([lane(*c) + Y * 0.01 for c in ((x, start), (x, end), (x + 1, end), (x + 1, start))], MORTAR)
        rows = round((end - start) / 0.8)
        for row in range(rows):
            near, far = (start + (end - start) * (row + t) / rows for t in (0.03, 0.97))
            cuts = [-2, -1, 0, 1, 2] if row % 2 else [-2, -1.4, -0.5, 0.5, 1.4, 2]
            for a, b in zip(cuts, cuts[1:]):
                flag([lane(a + 0.02, near), lane(a + 0.02, far), lane(b - 0.02, far), lane(b - 0.02, near)])
    for bearing, distance in doors:
        for step in range(int((distance - 9.4) / 0.85)):
            centre = polar(bearing + rng.uniform(-0.7, 0.7), 9.55 + 0.85 * step)
            flag([centre + polar(60 * i + 25 * step, rng.uniform(0.32, 0.41)) for i in range(6)])
    return m


def pier(rng):
    """The pier, about the middle of its deck."""
    m = Mesh()
    length = PIER_END - PIER_START
    for i in range(26):
        m.box((0, -0.05, (i + 0.5) * 0.4 - length / 2), (rng.uniform(3.9, 4.1), 0.1, 0.37),
              WOOD * rng.uniform(0.8, 1.25), "y")
    m.box((0, -0.22, 0), (3.6, 0.22, length - 0.1), TIMBER * 0.7)
    for x in (-2.17, 2.17):
        for z in (-4.6, -1.4, 1.8, 5):
            with m.at((x, 0, z)):
                m.lathe([(0.16, -1.7), (0.15, 0.3), (0.16, 0.45), (0.14, 0.7)],
                        [fade(TIMBER * 0.5, TIMBER * 1.4, -1.2, 0), SAND, TIMBER * 1.5], 7, True, (False, True))
    return m


def sea():
    """The sea, at its own y = 0: foam at the beach, then shallows, deeps and haze."""
    stops = [(2, "f4f7ea"), (4.0, "f4f7ea"), (4.4, "93dccb"), (8, "55b9bb"), (17, "3a97ad"), (90, "3a84a8")]
    rings = [[polar(b, coast(b) + out + 0.25 * sin(radians(17 * b))) for b in BEARINGS] for out, _ in stops]
    rings.append([polar(b, 300) for b in BEARINGS])
    colours = [rgb(code) for _, code in stops] + [rgb("8fb0bd")]
    tints = {p.to_tuple(): colour for points, colour in zip(rings, colours) for p in points}
    m = Mesh()
    m.loft(rings[::-1], lambda p: tints[p.to_tuple()], True)
    return m


def far_islands():
    m = Mesh()
    haze = rgb("a3b4c4")
    for bearing, distance, radius, height in ((168, 190, 42, 24), (153, 215, 36, 14), (-140, 170, 32, 16),
                                              (-163, 240, 44, 21), (100, 200, 38, 17), (-75, 220, 42, 19),
                                              (22, 210, 30, 12)):
        centre = polar(bearing, distance, SEA_LEVEL)
        rings = []
        for r, y in ((1, -0.03), (0.9, 0.08), (0.58, 0.36), (0.28, 0.74), (0, 1.1)):
            points = [polar(36 * i, r * radius, y * height) for i in range(10)]
            rings.append([p * (1 + 0.55 * mottle(p + centre, 11)) for p in points])
        with m.at(centre, bearing, scale=(1, 1, 0.65)):
            m.loft(rings, [SAND.lerp(haze, 0.4), LEAF.lerp(haze, 0.4), GRASS.lerp(haze, 0.45),
                           fade(GRASS.lerp(haze, 0.45), STONE.lerp(haze, 0.5), height * 0.7, height * 1.3)])
    return m
