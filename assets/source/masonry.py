"""Weathered sandstone walls, arches, columns and a tower, each about its own origin and made of closed solids."""

from math import cos, pi, sin

from mathutils import Vector
from mathutils.geometry import tessellate_polygon
from palette import GRASS
from shapes import Mesh, Y, area_normal, mottle, polar, ramp, rgb, ring

SANDSTONES = [rgb(code) for code in ("e3c497", "dbb888", "e8cfa6", "d6ae82", "dfbd96", "d9a97c")]
PALE, JOINT = rgb("f0dfbd"), rgb("94755a")
COURSE, GAP, THICKNESS = 0.65, 0.02, 0.9
# An arch's opening is twice SPAN wide, and round from the height SPRING up.
SPAN, SPRING, PIER = 2.3, 4 * COURSE, 1.1


def weathered(colour, moss=0.0):
    """Stone that is damp at the foot and mossy in patches."""
    def tint(p):
        damp = colour * (1 - 0.3 * ramp(p.y, 1.3, -0.2))
        return damp.lerp(GRASS * 0.8, (moss + 0.5 * ramp(p.y, 0.7, 0)) * ramp(mottle(p, 1.3), -0.1, 0.45))
    return tint


def slab(m, outline, depth, colour):
    """Thickens an anticlockwise (x, y) outline, which may be concave, along Z."""
    back, front = ([Vector((x, y, z)) for x, y in outline] for z in (-depth / 2, depth / 2))
    m.loft([back, front], colour)
    for triangle in tessellate_polygon([front]):
        order = triangle if area_normal([front[i] for i in triangle]).z > 0 else triangle[::-1]
        m.face([front[i] for i in order], colour)
        m.face([back[i] for i in order[::-1]], colour)


def block(m, rng, left, right, low, high, depth, moss=0.0, colour=None):
    """One stone, short of its bounds by a joint, or sunk if it lies on the ground."""
    low = low + GAP if low else -rng.uniform(0.05, 0.1)
    outline = [(left + GAP, low), (right - GAP, low), (right - GAP, high - GAP), (left + GAP, high - GAP)]
    slab(m, [(x + rng.uniform(-0.014, 0.014), y + rng.uniform(-0.014, 0.014)) for x, y in outline],
         depth + rng.uniform(-0.05, 0.07), weathered(colour or rng.choice(SANDSTONES), moss))


def courses(m, rng, spans, base=0.0):
    """Lays stones along X over a core that fills the joints. Each (left, right) span lies within the one below."""
    for row, (left, right) in enumerate(spans):
        cuts = [1.6 * (i + row % 2 / 2) + rng.uniform(-0.2, 0.2) for i in range(-9, 9)]
        cuts = [left] + [x for x in cuts if left + 0.55 < x < right - 0.55] + [right]
        for a, b in zip(cuts, cuts[1:]):
            covered = row + 1 < len(spans) and spans[row + 1][0] < (a + b) / 2 < spans[row + 1][1]
            block(m, rng, a, b, base + row * COURSE, base + (row + 1) * COURSE, THICKNESS, 0.1 if covered else 0.6)

    def steps(ends, inset):
        points = [(ends[0] + inset, base - 0.15)]
        for row, (x, above) in enumerate(zip(ends, ends[1:] + [None]), 1):
            if above != x:
                points += [(end + inset, base + row * COURSE - 0.07) for end in (x, above) if end is not None]
        return points

    lefts, rights = (list(ends) for ends in zip(*spans))
    slab(m, steps(rights, -0.07) + steps(lefts, 0.07)[::-1], THICKNESS - 0.12, JOINT)


def wall(rng, length, rows):
    """A wall along X whose upper courses have crumbled from the ends."""
    spans = [(-length / 2, length / 2)]
    for row in range(1, rows):
        left, right = spans[-1]
        loss = [rng.choice((0, 0.7, 1.1)) * (row >= rows / 2) for _ in range(2)]
        spans.append((left + loss[0], right - loss[1]) if right - left - sum(loss) > 1.4 else (left, right))
    m = Mesh()
    courses(m, rng, spans)
    return m


def arch(rng):
    """An arch that is walked through along Z."""
    def arc(radius, t):
        return radius * cos(pi * t), SPRING + radius * sin(pi * t)

    m, stones = Mesh(), 11
    for sign in (-1, 1):
        with m.at(scale=(sign, 1, 1)):
            for low, high, out, colour in ((0, 0.7, 0.22, None), (0.7, 1.5, 0, None), (1.5, 2.3, 0, None),
                                           (2.3, SPRING, 0.16, PALE)):
                block(m, rng, SPAN - 0.01 - out / 3, SPAN + PIER + out, low, high, 1.2 + 1.5 * out, 0.2, colour)
    for i in range(stones):
        key = i == stones // 2
        a, b = (i + 0.025) / stones, (i + 0.975) / stones
        outer = SPAN + (1.3 if key else rng.uniform(0.85, 1.05))
        slab(m, [arc(SPAN, a), arc(outer, a), arc(outer, b), arc(SPAN, b)], 1.45 if key else rng.uniform(1.15, 1.28),
             weathered(PALE if key else rng.choice(SANDSTONES), 0.35))
    inner, outer = ([(r, -0.15)] + [arc(r, i / stones) for i in range(stones + 1)] + [(-r, -0.15)]
                    for r in (SPAN + 0.06, SPAN + 0.79))
    slab(m, outer + inner[::-1], 1.08, JOINT)
    return m


def column(rng, height, whole):
    """A column with its capital, or snapped off."""
    m, stone = Mesh(), weathered(PALE, 0.15)
    block(m, rng, -0.6, 0.6, 0, 0.32, 1.15)
    shaft = [ring(y, r, r, 8) for r, y in ((0.54, 0.25), (0.42, 0.55), (0.42 - 0.014 * height, height - 0.5))]
    if whole:
        m.loft(shaft + [ring(height - 0.22, 0.54, 0.54, 8)], stone, caps=(True, True))
        block(m, rng, -0.6, 0.6, height - 0.3, height, 1.15, 0.3)
    else:
        scar = [p + Y * (0.3 + 0.5 * p.x + rng.uniform(-0.12, 0.12)) for p in shaft.pop()]
        m.loft(shaft + [scar, [Y * (height - 0.15)] * 8], [stone, stone, SANDSTONES[1]], caps=(True, False))
    return m


def fallen_column():
    """Two drums that lie along Z."""
    m = Mesh()
    for start, end in (((0, 0.33, -1.5), (0, 0.33, 0.2)), ((0.1, 0.31, 0.45), (0.55, 0.31, 1.5))):
        m.tube([start, end], 0.4, weathered(PALE, 0.3), 8, False, (True, True))
    return m


def tower(rng):
    """A round tower with a broken crown."""
    m, sides, radius = Mesh(), 10, 2.7
    m.lathe([(radius + 0.4, -0.1), (radius + 0.3, 0.9), (radius - 0.2, 1.3)], weathered(SANDSTONES[3]), sides,
            caps=(True, True))
    for row in range(8):
        with m.at(yaw=180 / sides * (row % 2)):
            low, r = 1 + row, radius - 0.03 * row
            m.lathe([(r, low + 0.03), (r, low + 0.97)],
                    weathered(rng.choice(SANDSTONES), 0.3), sides, caps=(True, True))
    m.lathe([(radius - 0.2, 0.5), (radius - 0.4, 8.9)], JOINT, sides, caps=(True, True))
    m.lathe([(radius - 0.3, 8.8), (radius + 0.25, 9.4), (radius + 0.25, 9.9)], PALE, sides, caps=(True, True))
    for i, height in enumerate((1.5, 1.3, 0.6, 0, 0.7, 1.4, 1.5)):
        if height:
            with m.at(polar(360 * i / 7 + 100, radius - 0.35), 360 * i / 7 + 100):
                block(m, rng, -0.7, 0.7, 9.8, 9.9 + height, 0.6, 0.4)
    for bearing, y in ((18, 6.4), (-54, 3.4), (90, 4.4), (162, 6.4)):
        with m.at(polar(bearing, radius - 0.35, y), bearing):
            slab(m, [(-0.3, 0), (0.3, 0), (0.3, 1.1), (0, 1.45), (-0.3, 1.1)], 0.6, JOINT * 0.15)
    return m
