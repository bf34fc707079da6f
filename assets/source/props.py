"""Plants and street furniture. Each function models one prop at the mesh's current origin."""

from mathutils import Vector
from palette import (BUTTER, CREAM, GOLD, IRON, LEAF, MEADOW, ORANGE, PINE, RED, ROSE, STONE, TEAL, TIMBER, WHITE,
                     WOOD)
from shapes import GLOW, area_normal, fade, polar, rgb

CROWNS = {"oak": (LEAF * 0.7, MEADOW), "maple": (rgb("c25a30"), rgb("f5b748")),
          "cherry": (rgb("d4788a"), rgb("fbcfc6"))}


def tree(m, rng, kind):
    m.tube([(0, -0.1, 0), (0.03, 0.5, 0), (0.1, 2.6, 0)], [0.36, 0.21, 0.14], fade(TIMBER * 0.7, TIMBER * 1.4, 0, 2),
           caps=(True, True))
    if kind == "pine":
        for i in range(4):
            y, r = 1.3 + 1.1 * i, 1.65 - 0.33 * i
            with m.at(yaw=25 * i):
                m.lathe([(r, y), (0, y + 2)], fade(PINE * 0.85, PINE.lerp(MEADOW, 0.4), y, y + 2), 7,
                        caps=(True, False))
    elif kind == "poplar":
        m.ball((0, 3.7, 0), (1.05, 2.7, 1.05), fade(LEAF * 0.7, MEADOW, 1, 6.5), 7, 6, True, 0.15)
    else:
        leaves = fade(*CROWNS[kind], 1.8, 5.0)
        m.ball((0, 3.7, 0), (1.55, 1.4, 1.55), leaves, 8, 6, True, 0.2)
        for i in range(3):
            m.ball(polar(120 * i, 1.1, rng.uniform(2.6, 3.1)), (1.05, 0.85, 1.05), leaves, 7, 4, True, 0.2)


def bush(m):
    leaves = fade(LEAF * 0.55, LEAF.lerp(MEADOW, 0.6), 0, 0.9)
    m.ball((0, 0.35, 0), (0.65, 0.55, 0.65), leaves, 7, 4, True, 0.25)
    m.ball((0.6, 0.22, 0.15), 0.42, leaves, 6, 3, True, 0.25)


def flowers(m, rng):
    petals = rng.choice([WHITE, BUTTER, ROSE, RED, rgb("b79ad9")])
    for i in range(3):
        with m.at(polar(120 * i + rng.uniform(0, 60), rng.uniform(0.15, 0.6)), scale=rng.uniform(0.8, 1.3)):
            m.lathe([(0.04, -0.02), (0, 0.26)], LEAF, 3, True, (True, False))
            m.ball((0, 0.26, 0), (0.09, 0.045, 0.09), petals, 5, 2)


def rock(m):
    m.ball((0, 0.15, 0), (1, 0.7, 0.8), fade(STONE * 0.45, STONE * 1.05, -0.2, 0.8), 6, 3, False, 0.4)


def lamp(m):
    m.lathe([(0.17, 0), (0.13, 0.45), (0.06, 0.6), (0.04, 2.6), (0.16, 2.72)], IRON, 6, True)
    with m.at(yaw=45):
        m.lathe([(0.16, 2.72), (0.26, 3.15)], GLOW, 4)
        m.lathe([(0.36, 3.15), (0.07, 3.38), (0, 3.55)], IRON, 4, caps=(True, False))


def bench(m):
    for z in (-0.11, 0.12):
        m.box((0, 0.45, z), (1.7, 0.05, 0.2), WOOD)
    for y in (0.67, 0.87):
        m.box((0, y, -0.22), (1.7, 0.15, 0.04), WOOD)
    for x in (-0.7, 0.7):
        m.box((x, 0.21, 0), (0.07, 0.42, 0.42), IRON, "yY")
        m.box((x, 0.46, -0.275), (0.06, 0.92, 0.06), IRON, "y")


def barrel(m):
    m.lathe([(0.29, 0), (0.35, 0.2), (0.36, 0.26), (0.38, 0.45), (0.36, 0.64), (0.35, 0.7), (0.29, 0.9)],
            [WOOD * 0.65, IRON, WOOD, WOOD, IRON, WOOD], 9, True, (False, True))


def crate(m):
    m.box((0, 0.35, 0), (0.66, 0.68, 0.66), WOOD * 1.2, "y")
    for y in (0.06, 0.66):
        m.box((0, y, 0), (0.72, 0.12, 0.72), WOOD * 0.8)
    for yaw in (0, 90):
        with m.at((0, 0.36, 0), yaw, roll=45):
            m.box((0, 0, 0), (0.1, 0.76, 0.7), WOOD * 0.8, "yY")


def fence(m, points):
    for p in points:
        m.box((p.x, 0.5, p.z), (0.14, 1, 0.14), fade(CREAM * 0.6, WHITE, 0, 0.8), "y")
    for a, b in zip(points, points[1:]):
        for y in (0.4, 0.78):
            m.tube([(a.x, y, a.z), (b.x, y, b.z)], 0.055, CREAM, 4)


def sheet(m, points, colour):
    """A face that shows from both sides."""
    points = [Vector(p) for p in points]
    lift = area_normal(points).normalized() * 0.003
    m.face([p + lift for p in points], colour)
    m.face([p - lift for p in reversed(points)], colour)


def bunting(m, start, end):
    def point(t, drop=0.0):
        return start.lerp(end, t) - polar(0, 0, 2.4 * t * (1 - t) + drop)

    count = round((end - start).length / 0.55)
    m.tube([point(i / 8) for i in range(9)], 0.014, TIMBER, 3)
    for i in range(1, count - 1):
        sheet(m, [point((i + 0.15) / count), point((i + 0.5) / count, 0.38), point((i + 0.85) / count)],
              (RED, BUTTER, TEAL, WHITE)[i % 4])


def stall(m):
    m.box((0, 0.42, 0.35), (2.5, 0.84, 0.8), fade(WOOD * 0.5, WOOD, 0, 0.8), "yY")
    m.box((0, 0.87, 0.35), (2.7, 0.06, 1.0), WOOD * 1.3)
    for x in (-1.3, 1.3):
        for z, top in ((0.8, 2.3), (-0.8, 2.55)):
            m.beam((x, 0, z), (x, top, z), 0.09, TIMBER)
    profile = [(2.45, -1.05), (2.8, -0.3), (2.22, 1.15), (2.04, 1.17)]
    for i in range(9):
        x0, x1, stripe = i / 3 - 1.5, (i + 1) / 3 - 1.5, WHITE if i % 2 else RED
        for (y0, z0), (y1, z1) in zip(profile, profile[1:]):
            sheet(m, [(x0, y0, z0), (x0, y1, z1), (x1, y1, z1), (x1, y0, z0)], stripe)
        sheet(m, [(x0, 2.04, 1.17), (x0 + 0.1, 1.94, 1.17), (x1 - 0.1, 1.94, 1.17), (x1, 2.04, 1.17)], stripe)
    for x, fruit in ((-0.8, RED), (0, MEADOW), (0.8, ORANGE)):
        with m.at((x, 0.98, 0.4), pitch=14):
            m.box((0, 0, 0), (0.7, 0.14, 0.6), TIMBER * 1.5, "y")
            for i in range(6):
                m.ball((0.21 * (i % 3 - 1), 0.13, 0.24 * (i // 3 - 0.5)), 0.105, fruit, 5, 3)


def boat(m):
    def outline(y, beam, length, sheer):
        side = [(0.6, 0.65), (0.95, 0.2), (1, -0.35), (0.72, -1)]
        points = [(0, 1)] + side + [(-x, z) for x, z in reversed(side)]
        return [(x * beam, y + sheer * max(0, z) ** 2, z * length) for x, z in points]

    m.loft([outline(-0.2, 0.45, 1.7, 0), outline(0.3, 0.85, 2.05, 0.15), outline(0.52, 0.92, 2.2, 0.25),
            outline(0.52, 0.8, 2.05, 0.22), outline(0.1, 0.6, 1.7, 0)],
           [TEAL, WHITE, TIMBER, WOOD], caps=(True, True))
    for z in (-1.2, 0.5):
        m.box((0, 0.38, z), (1.4, 0.05, 0.32), WOOD * 1.3)
    m.tube([(0, 0.1, 0.6), (0, 4.4, 0.6)], [0.06, 0.035], TIMBER, caps=(False, True))
    m.tube([(0, 1.15, 0.6), (0.35, 1.15, -1.9)], 0.04, TIMBER, caps=(False, True))
    sheet(m, [(0, 1.22, 0.53), (0.35, 1.22, -1.85), (0, 4.1, 0.53)], CREAM)
    sheet(m, [(0, 0.85, 2.1), (-0.25, 1.1, 0.75), (0, 3.7, 0.67)], ORANGE)
    sheet(m, [(0, 4.15, 0.6), (0.1, 4.27, 0), (0, 4.4, 0.6)], GOLD)
