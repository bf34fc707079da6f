"""Lays out the ruins in their valley: models/ruins.glb."""

from random import Random

import masonry
import props
import valley
from glb import Glb
from mathutils import Vector
from shapes import Mesh, polar, turn

# x, z, yaw. At a yaw of 0, an arch is walked through along Z and a wall runs along X.
ARCHES = [(0, -13, 0), (14, -28, 90), (28, -5, 0), (21, 16, -30), (0, 13, 0), (-14, 0, 90), (20.7, -5, 0)]
# x, z, yaw, length, courses.
WALLS = [(-6.8, -13, 0, 7.2, 5), (5.8, -13, 0, 5.2, 3), (-14, -5.7, 90, 5, 4), (-14, 5.7, 90, 5, 3),
         (-20.5, -8.2, 0, 10, 6), (-26.2, -1, 90, 10, 4), (-22, 8.2, 0, 7, 2), (13, 2, 90, 6, 2),
         (24.4, -13, 90, 7, 4), (31.6, -13, 90, 8, 5), (-5.5, 13, 0, 4.6, 1), (9.5, 20, 20, 6, 3)]
# x, z, height, whether it is whole.
COLUMNS = [(*polar(bearing, 9.4).xz, height, whole) for bearing, height, whole in (
    (-152, 4.4, True), (-122, 4.4, True), (152, 4.4, True), (122, 2.2, False), (58, 4.4, True), (30, 1.4, False),
    (-30, 2.7, False), (-58, 4.4, True))] + [(-21, -3.5, 3.6, True), (-21, 3.5, 1.8, False)]
TOWER = Vector((-13, 0, -25))
# Kind, x, z, scale.
TREES = [("maple", 9, -19, 1.35), ("oak", 17, -14, 1.25), ("maple", -18, 15, 1.4), ("oak", -9, 22, 1.3),
         ("cherry", 14, 10, 1.15), ("oak", -22, -16, 1.5), ("maple", 33, 12, 1.3), ("oak", 24, 29, 1.4),
         ("poplar", -6, -19, 1.3), ("poplar", -6.5, -25, 1.5), ("poplar", 17, -34, 1.4), ("poplar", 11, -34, 1.2),
         ("poplar", 35, -3, 1.4), ("poplar", -31, 5, 1.5), ("pine", -2, -36, 1.6), ("pine", -24, -29, 1.7),
         ("pine", -34, -12, 1.6), ("pine", 31, -27, 1.5), ("pine", -29, 24, 1.6), ("pine", -4, 36, 1.6),
         ("pine", 9, 36, 1.3)]
# x, z, scale.
BUSHES = [(-5, -11.6, 1.1), (8.6, -11.7, 1.2), (-12.6, -7.4, 1.2), (-12.6, 7, 1), (-24.4, -6.4, 1.4), (14.3, 4.4, 1.1),
          (5.2, 13.6, 1.1), (-10, -22.5, 1.6), (23, -9, 1.2), (33, -6.6, 1.4), (26, 17.5, 1.4), (14, -22.6, 1.2),
          (-17, 29, 1.9), (-37, 12, 1.9)]
ROCKS = [(14, -7, 0.8), (15.2, -6.2, 0.45), (-11, 15, 1), (19, 4, 1.3), (20.3, 5, 0.6), (-20, 31, 2.4), (-36, -2, 2),
         (-17, -36, 2.6), (23, -34, 2), (39, 6, 2.5), (18, 35, 1.8), (-33, -23, 2.2), (-26, 11, 0.7)]
FLOWERS = [(-3.9, -11), (4.2, -11.3), (10.4, -4), (11.6, 4), (-11.6, -4.4), (-11.8, 4.6), (-4.4, 11.4), (7.4, 10),
           (24.2, -2.8), (9.6, -23.4)]


def prop(model, scale, *arguments):
    m = Mesh()
    with m.at(scale=scale):
        model(m, *arguments)
    return m


def standing(rng):
    """Everything that stands on the ground, as (name, mesh, x, z, yaw)."""
    for number, (x, z, yaw) in enumerate(ARCHES, 1):
        yield f"arch{number}", masonry.arch(rng), x, z, yaw
    for number, (x, z, yaw, length, rows) in enumerate(WALLS, 1):
        yield f"wall{number}", masonry.wall(rng, length, rows), x, z, yaw
    for number, (x, z, height, whole) in enumerate(COLUMNS, 1):
        yield f"column{number}", masonry.column(rng, height, whole), x, z, 0
    yield "fallen_column", masonry.fallen_column(), 9.6, -6.6, 150
    yield "tower", masonry.tower(rng), TOWER.x, TOWER.z, 0
    for number, (kind, x, z, scale) in enumerate(TREES, 1):
        yield f"tree{number}", prop(props.tree, scale, rng, kind), x, z, rng.uniform(0, 360)
    for name, model, places in (("bush", props.bush, BUSHES), ("rock", props.rock, ROCKS)):
        for number, (x, z, scale) in enumerate(places, 1):
            yield f"{name}{number}", prop(model, scale), x, z, rng.uniform(0, 360)


def flowers(rng):
    m = Mesh()
    for x, z in FLOWERS:
        with m.at((x, 0, z)):
            props.flowers(m, rng)
    return m


def build():
    rng, glb = Random(3), Glb()
    shadows = [(Vector((x, 0, z)), 1.5 * scale) for _, x, z, scale in TREES] + [(TOWER, 4)]
    shadows += [(Vector((x, 0, z)), length / 3) for x, z, _, length, _ in WALLS]
    glb.node("ground", valley.ground(rng, shadows))
    glb.node("plaza", valley.plaza(rng))
    glb.node("cliffs", valley.cliffs(rng))
    glb.node("mountains", valley.mountains())
    glb.node("flowers", flowers(rng))
    for name, mesh, x, z, yaw in standing(rng):
        glb.node(name, mesh, (x, 0, z), turn(yaw=yaw) if yaw else None)
    glb.save("models/ruins.glb")
