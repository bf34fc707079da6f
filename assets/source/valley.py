"""The land round the ruins: level ground with a track, the plaza's paving, cliffs and far mountains."""

from mathutils import Vector
from mathutils.geometry import delaunay_2d_cdt, intersect_point_line
from palette import DIRT, GRASS, LEAF, MEADOW, PINE, SAND
from shapes import Mesh, Y, fade, mottle, polar, ramp, rgb
from terrain import FLAGS, MORTAR

PLAZA, EDGE = 8, 45
BEARINGS = range(0, 360, 6)
# The middle of the track as (x, z), a closed loop that crosses the plaza.
TRACK = [(0, 0), (0, -7), (0, -13), (1, -20), (6, -26), (14, -28), (22, -26), (27, -20), (28, -12), (28, -5), (28, 2),
         (25, 9), (21, 16), (17, 23), (10, 27), (3, 25), (0, 19), (0, 13), (0, 7)]


def track_line(steps=3):
    """A Catmull-Rom curve through the track's points."""
    points = [Vector((x, 0, z)) for x, z in TRACK]
    line = []
    for i in range(len(points)):
        a, b, c, d = (points[(i + k) % len(points)] for k in (-1, 0, 1, 2))
        for t in (k / steps for k in range(steps)):
            line.append(b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))))
    return line


LINE = track_line()


def from_track(p):
    """How far a point on the ground is from the middle of the track."""
    return min((p - a.lerp(b, min(1, max(0, intersect_point_line(p, a, b)[1])))).length
               for a, b in zip(LINE, LINE[1:] + LINE[:1]))


def grass(p):
    return GRASS.lerp(MEADOW, ramp(mottle(p, 9), -0.6, 0.5)).lerp(rgb("cdbf68"), 0.6 * ramp(mottle(p, 15), 0.05, 0.6))


def ground(rng, shadows):
    """One level sheet, with the track painted on and the grass darkened round each (centre, radius) in `shadows`."""
    def colour(p):
        if p.length < PLAZA + 0.1:
            return MORTAR
        shade = max(ramp((p - centre).length, radius + 2, 0) for centre, radius in shadows)
        dirt = DIRT.lerp(SAND, 0.25 + 0.4 * mottle(p, 4) + 0.3 * ramp(from_track(p), 1.5, 0))
        bare = max(ramp(from_track(p), 2.5, 2), ramp(p.length, PLAZA + 2.4, PLAZA + 0.6))
        return grass(p).lerp(LEAF * 0.75, 0.6 * shade).lerp(dirt, bare)

    points = [polar(b, EDGE) for b in BEARINGS] + [Vector()]
    points += [polar(b, PLAZA + out) for out in (0.05, 0.6, 2.4) for b in range(0, 360, 12)]
    for before, p, after in zip(LINE[-1:] + LINE, LINE, LINE[1:] + LINE[:1]):
        across = (after - before).cross(Y).normalized()
        verges = [p + across * offset for offset in (-2.5, -2, 0, 2, 2.5)]
        points += [q for q in verges if q.length > PLAZA + 1]
    scatter = [Vector((x + rng.uniform(-1, 1), 0, z + rng.uniform(-1, 1)))
               for x in range(-44, 45, 4) for z in range(-44, 45, 4)]
    points += [p for p in [centre for centre, _ in shadows] + scatter
               if PLAZA + 3.5 < p.length < EDGE - 2 and from_track(p) > 3.4]
    flat, _, triangles, *_ = delaunay_2d_cdt([Vector((p.x, -p.z)) for p in points], [], [], 0, 1e-4)
    m = Mesh()
    for triangle in triangles:
        m.face([(flat[i].x, 0, -flat[i].y) for i in triangle], colour, [Y] * 3)
    return m


def plaza(rng):
    """Rings of flagstones round a sun, 2 cm above the ground."""
    m, lift = Mesh(), 0.02
    terracotta = rgb("cf8f68")
    m.face([polar(30 * i, 0.72, lift) for i in range(12)], rgb("e6b866"))
    for b in range(0, 360, 30):
        m.face([polar(b + 1, 0.77, lift), polar(b + 15, 1.9, lift), polar(b + 29, 0.77, lift)], terracotta)
        m.face([polar(b, 0.84, lift), polar(b - 14, 1.96, lift), polar(b + 14, 1.96, lift)], FLAGS[2])
    for row in range(2, PLAZA):
        inner, outer = row + 0.02, row + 0.98
        count, gap = round(outer * 4.6), 1.3 / outer
        for i in range(count):
            a, b = (i + row * 0.37) * 360 / count + gap, (i + 1 + row * 0.37) * 360 / count - gap
            colour = terracotta * rng.uniform(0.9, 1.15) if row == PLAZA - 1 else rng.choice(FLAGS)
            corners = [polar(a, inner, lift), polar(a, outer, lift), polar(b, outer, lift), polar(b, inner, lift)]
            m.face(corners, colour.lerp(GRASS, 0.3 * ramp(mottle(corners[0], 3), 0.15, 0.6)))
    return m


def cliffs(rng):
    """Two terraces of red rock with grass and pines on top, from the ground's edge outward."""
    def contour(out, rise):
        points = []
        for b in BEARINGS:
            p = polar(b, EDGE)
            height = 8.5 + 8 * mottle(p, 24) + 2 * mottle(p, 7)
            bay = 3 + 5 * mottle(p + Y * 40, 13) + rng.uniform(-0.7, 0.7)
            points.append(polar(b + rng.uniform(-1.2, 1.2), EDGE + out + max(0, bay), rise * max(4, height)))
        return points

    rings = [[polar(b, EDGE) for b in BEARINGS]]
    rings += [contour(*level) for level in ((1, 0.06), (2.6, 0.55), (6.5, 0.66), (8.5, 1.15), (16, 1.35), (45, 0))]
    rock = fade(rgb("b9805c"), rgb("e6b988"), 0, 11)
    m = Mesh()
    for inner, outer, colour in zip(rings, rings[1:], (grass, rock, grass, rock, grass, grass)):
        for i in range(len(inner)):
            m.face([inner[i], inner[i - 1], outer[i - 1]], colour)
            m.face([inner[i], outer[i - 1], outer[i]], colour)
    for _ in range(44):
        i, level = rng.randrange(len(BEARINGS)), rng.choice((2, 4, 4))
        with m.at(rings[level][i].lerp(rings[level + 1][i], rng.uniform(0.3, 0.8)), scale=rng.uniform(0.8, 1.5)):
            m.lathe([(0, -0.4), (1.1, 0.7), (0, 4.6)], fade(PINE, PINE.lerp(MEADOW, 0.5), 0, 4.6), 5)
    return m


def mountains():
    """A hazy range behind the cliffs."""
    def contour(radius, rise):
        points = [polar(b, radius) for b in range(0, 360, 9)]
        return [p + Y * (rise * (38 + 24 * mottle(p.normalized(), 0.3)) - 1) for p in points]

    m = Mesh()
    m.loft([contour(150, 1), contour(120, 0.45), contour(80, 0)], fade(rgb("9fb08a"), rgb("c4aeb4"), 5, 34))
    return m
