"""The village's houses, lighthouse and fountain, each about its own origin."""

from collections import namedtuple
from math import atan2, cos, degrees, hypot, pi, sin

from palette import BUTTER, CREAM, GLASS, GOLD, IRON, LEAF, RED, ROSE, STONE, TEAL, TIMBER, WHITE, WOOD
from shapes import GLOW, Mesh, fade, polar, rgb

# With `gabled`, the gable faces the front; otherwise the eaves do.
House = namedtuple("House", "bearing distance width depth storeys gabled timbered wall roof trim")
STOREY = 2.55


def window(m, x, y, pane, shutters=None, flowers=None):
    m.box((x, y, 0.04), (0.86, 1.06, 0.08), WHITE, "z" if flowers else "zyY")
    m.plate(x, y, 0.09, 0.68, 0.88, pane)
    m.plate(x, y, 0.10, 0.05, 0.88, WHITE)
    m.plate(x, y + 0.08, 0.11, 0.68, 0.05, WHITE)
    for side in (-1, 1) if shutters else ():
        m.box((x + side * 0.61, y, 0.03), (0.33, 1.0, 0.06), shutters, "zy" if flowers else "zyYxX")
    if flowers:
        m.box((x, y - 0.63, 0.14), (0.95, 0.19, 0.28), WOOD, "z")
        m.ball((x, y - 0.52, 0.17), (0.52, 0.13, 0.16), LEAF, 6, 3)
        for i in range(3):
            m.ball((x - 0.28 + 0.28 * i, y - 0.43 + 0.04 * (i % 2), 0.24), 0.1, flowers, 5, 2)


def arch(m, radius, spring, depth, colour):
    outline = [(-radius, 0), (radius, 0)]
    outline += [(radius * cos(pi * i / 6), spring + radius * sin(pi * i / 6)) for i in range(7)]
    m.loft([[(x, y, z) for x, y in outline] for z in (0, depth)], colour, caps=(False, True))


def door(m, colour):
    arch(m, 0.7, 1.6, 0.11, STONE * 1.2)
    arch(m, 0.53, 1.6, 0.14, fade(colour * 0.7, colour, 0, 1.6))
    for x in (-0.26, 0, 0.26):
        m.plate(x, 0.8, 0.15, 0.02, 1.3, colour * 0.5)
    m.disc((0, 1.72, 0.15), 0.17, 0.17, GLOW, 8)
    m.ball((0.39, 1.0, 0.18), 0.05, GOLD, 5, 3)
    m.box((0, 0.06, 0.3), (1.6, 0.12, 0.6), STONE, "yz")


def roof(m, rng, span, length, rise, wall, tiles, timbered):
    """A tiled roof with its gables; the ridge runs along Z and the wall tops are at y = 0."""
    half, reach = span / 2, length / 2 + 0.4
    slope = hypot(half, rise) + 0.55
    # The two slopes cross at the ridge; the inset keeps their edges out of one plane.
    for yaw, inset in ((0, 0), (180, 0.02)):
        with m.at(yaw=yaw):
            with m.at((0, 0, length / 2)):
                m.face([(-half, 0, 0), (half, 0, 0), (0, rise, 0)], wall)
                m.disc((0, rise * 0.42, 0.05), 0.42, 0.42, TIMBER if timbered else WHITE)
                m.disc((0, rise * 0.42, 0.07), 0.3, 0.3, GLASS if yaw else GLOW)
                m.plate(0, rise * 0.42, 0.08, 0.05, 0.6, TIMBER if timbered else WHITE)
                m.plate(0, rise * 0.42, 0.09, 0.6, 0.05, TIMBER if timbered else WHITE)
            with m.at((0, rise, 0), roll=-degrees(atan2(rise, half))):
                m.box((slope / 2, 0, 0), (slope, 0.2, 2 * reach - inset), TIMBER, "xY")
                for row in range(5):
                    x0, x1 = slope * row / 5, slope * (row + 1) / 5
                    cuts = [-reach, *(reach * (c + rng.uniform(-0.2, 0.2)) for c in (-0.35, 0.35)), reach]
                    for z0, z1 in zip(cuts, cuts[1:]):
                        m.face([(x0, 0.1, z0), (x0, 0.1, z1), (x1, 0.19, z1), (x1, 0.19, z0)],
                               tiles * rng.uniform(0.8, 1.12))
                    edge = [(x1, 0.19, -reach), (x1, 0.19, reach), (x1, 0.1, reach), (x1, 0.1, -reach)]
                    m.face(edge, tiles * 0.55)
                    m.face([(x0, 0.1, reach), edge[2], edge[1]], tiles * 0.7)
                    m.face([(x0, 0.1, -reach), edge[0], edge[3]], tiles * 0.7)
    m.tube([(0, rise + 0.08, -reach - 0.06), (0, rise + 0.08, reach + 0.06)], 0.19, tiles * 0.75, 6, False,
           (True, True))
    with m.at((half * 0.4, rise, -length * 0.22)):
        m.box((0, -0.3, 0), (0.65, 2.1, 0.65), fade(STONE * 0.7, STONE * 1.2, -1, 0.7), "yY")
        m.box((0, 0.83, 0), (0.85, 0.16, 0.85), STONE * 0.8)
        m.lathe([(0.2, 0.9), (0.15, 1.3), (0, 1.2)], [rgb("b9603f"), IRON], 6)


def facade(m, rng, spec, width, side):
    """One wall's openings and timbers; side 0 is the front."""
    front = side == 0
    height = spec.storeys * STOREY + 0.35
    blooms = rng.choice([RED, ROSE, BUTTER, WHITE])
    if front:
        with m.at((-width * 0.23, 0, 0)):
            door(m, spec.trim)
    for storey in range(spec.storeys):
        for x in (-width * 0.23, width * 0.23) if front else (0,):
            if not (front and storey == 0 and x < 0):
                shutters = spec.trim if not (spec.timbered and storey) else None
                pane = GLOW if rng.random() < (0.7 if front else 0.35) else GLASS
                window(m, x, 1.65 + storey * STOREY, pane, shutters, blooms if front else None)
    if spec.timbered:
        for y in {STOREY + 0.2, height - 0.15}:
            m.box((0, y, 0.035), (width, 0.2, 0.07), TIMBER, "zxX")
        if spec.storeys > 1:
            low, high = STOREY + 0.2, height - 0.15
            if front:
                m.box((0, (low + high) / 2, 0.025), (0.17, high - low, 0.05), TIMBER, "zyY")
            for s in (-1, 1):
                inner = width / 2 - 0.65 if front else 0.75
                m.beam((s * (width / 2 - 0.1), low, -0.03), (s * inner, high, -0.03), 0.15, TIMBER)
    elif spec.storeys > 1:
        m.box((0, STOREY + 0.2, 0.035), (width, 0.14, 0.07), WHITE, "zxX")


def house(spec, rng):
    m = Mesh()
    w, d, h = spec.width, spec.depth, spec.storeys * STOREY + 0.35
    m.box((0, h / 2, 0), (w, h, d), fade(spec.wall * rgb("e6d8d0"), spec.wall, 0, h), "yY")
    m.box((0, 0.27, 0), (w + 0.16, 0.54, d + 0.16), fade(STONE * 0.55, STONE * 0.9, 0, 0.5), "y")
    for side in range(4):
        across, out = (d, w) if side % 2 else (w, d)
        with m.at(polar(90 * side, out / 2), 90 * side):
            facade(m, rng, spec, across, side)
            m.box((across / 2 - 0.03, h / 2 - 0.05, -0.03), (0.26, h - 0.1, 0.26),
                  TIMBER if spec.timbered else WHITE, "y")
    span, length = (w, d) if spec.gabled else (d, w)
    with m.at((0, h, 0), 0 if spec.gabled else 90):
        roof(m, rng, span, length, span * rng.uniform(0.46, 0.58), spec.wall, spec.roof, spec.timbered)
    return m


def lighthouse():
    m = Mesh()

    def radius(y):
        return 2.15 - 0.085 * y

    with m.at(yaw=15):
        m.lathe([(2.3, 0), (2.25, 0.8), (2.05, 0.95)], fade(STONE * 0.55, STONE, 0, 0.9), 12)
        m.lathe([(radius(y), y) for y in (0.9, 3, 4.8, 6.6, 8.4, 9.7)], [WHITE, RED, WHITE, RED, WHITE], 12)
        m.lathe([(1.32, 9.7), (1.95, 10.2), (1.95, 10.4), (0, 10.4)], [CREAM, WHITE, STONE], 12)
        for i in range(12):
            m.tube([polar(30 * i, 1.85, 10.4), polar(30 * i, 1.85, 11.3)], 0.04, IRON, 4)
        for y in (10.85, 11.3):
            m.lathe([(1.8, y), (1.9, y - 0.04), (1.9, y + 0.04), (1.8, y)], IRON, 12, True)
    m.lathe([(1.05, 10.4), (1.05, 11.1), (0.95, 11.1), (0.95, 12.4)], [WHITE, WHITE, GLOW])
    for i in range(8):
        m.beam(polar(45 * i, 0.97, 11.1), polar(45 * i, 0.97, 12.4), 0.09, IRON)
    m.lathe([(0, 12.4), (1.4, 12.4), (1.4, 12.52), (0.8, 13.15), (0.1, 13.6), (0, 14.1)], RED)
    m.ball((0, 13.75, 0), 0.17, GOLD)
    with m.at((0, 0, 2.2)):
        m.box((0, 1.25, -0.35), (1.7, 2.5, 0.8), WHITE, "yz")
        m.box((0, 2.57, -0.25), (2.0, 0.14, 1.1), RED)
        with m.at((0, 0, 0.05)):
            door(m, TEAL)
    for bearing, y in ((0, 3.9), (0, 7.5), (90, 5.7), (-90, 5.7), (180, 3.9)):
        with m.at(polar(bearing, radius(y) * 0.966, y), bearing, -4.7, scale=(0.7, 0.85, 1)):
            window(m, 0, 0, GLOW)
    return m


def fountain():
    m = Mesh()
    pale, water, spray = STONE * 1.35, rgb("62bfc4"), rgb("c9eeea")
    m.lathe([(1.5, 0), (1.5, 0.12), (1.36, 0.12), (1.36, 0.5), (1.46, 0.52), (1.46, 0.64), (1.18, 0.64),
             (1.18, 0.46)], [STONE * 0.7, STONE, fade(STONE * 0.6, STONE, 0.1, 0.5)] + [pale] * 3 + [STONE], 12)
    m.lathe([(1.18, 0.46), (0.9, 0.46), (0.7, 0.46), (0, 0.46)],
            [lambda p: water.lerp(spray, max(0, 0.6 - 3 * abs(p.xz.length - 0.9)))] * 3, 12)
    m.lathe([(0.38, 0.4), (0.3, 0.7), (0.16, 0.85), (0.2, 1.2), (0.62, 1.42), (0.7, 1.56), (0.6, 1.56),
             (0.58, 1.52), (0, 1.52)], [STONE] * 4 + [pale] * 3 + [water], 12)
    m.lathe([(0.16, 1.5), (0.08, 1.85), (0.3, 2.02), (0.32, 2.08), (0, 2.08)], pale)
    m.ball((0, 2.2, 0), 0.14, GOLD)
    for i in range(6):
        m.tube([polar(60 * i + 30, r, y) for r, y in ((0.58, 1.54), (0.74, 1.56), (0.85, 1.2), (0.9, 0.44))],
               [0.03, 0.035, 0.028, 0.018], spray, 4)
    return m
