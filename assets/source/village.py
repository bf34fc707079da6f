"""Lays out the island village: models/village.glb."""

from math import atan2, degrees
from random import Random

import buildings
import props
import terrain
from buildings import House
from glb import Glb
from mathutils import Vector
from palette import BLUE, BUTTER, CLAY, CREAM, GOLD, LEAF, MIST, PEACH, RED, ROSE, SLATE, TEAL, TIMBER, WHITE
from shapes import Mesh, polar, rgb, turn

HOUSES = [
    House(-62, 15.0, 5.6, 4.4, 1, False, True, CREAM, rgb("c99a4e"), TEAL),
    House(-94, 14.6, 5.0, 5.0, 2, True, False, ROSE, SLATE, TEAL),
    House(-127, 14.8, 5.2, 5.0, 2, True, True, WHITE, CLAY, BLUE),
    House(181, 18.6, 5.4, 4.6, 1, False, False, PEACH, rgb("4f8a86"), BLUE),
    House(155, 14.8, 5.0, 5.0, 2, True, True, CREAM, rgb("b9503c"), LEAF),
    House(124, 14.8, 5.8, 4.6, 2, False, False, BUTTER, CLAY, TEAL),
    House(93, 14.6, 5.0, 5.2, 1, True, False, MIST, rgb("a5594a"), RED),
    House(61, 15.4, 5.4, 4.4, 1, False, True, WHITE, SLATE, GOLD),
]
TOWER = Vector((-7, 0, -17))
# Kind, bearing, distance, scale. No crown reaches the road, which lies between 24 and 28 m.
TREES = [
    ("cherry", -40, 14.6, 0.9), ("maple", 40, 15.0, 0.9), ("oak", -44, 20.6, 1.1), ("oak", 46, 20.8, 1.05),
    ("poplar", -76, 19.5, 1.15), ("pine", -88, 21.4, 1.1), ("oak", -110, 20.2, 1.3), ("pine", -128, 21.2, 1.35),
    ("maple", -142, 20.6, 1.2), ("poplar", -169, 22.2, 1.15), ("pine", 164, 21.2, 1.35), ("oak", 141, 20.3, 1.4),
    ("poplar", 124, 21, 1.3), ("cherry", 107, 20.3, 1.2), ("pine", 80, 20.8, 1.15), ("pine", -30, 30.8, 0.9),
    ("oak", 62, 31.2, 1.0), ("pine", 118, 31, 1.1), ("pine", 150, 31.2, 1.2), ("oak", -176, 31, 1.05),
    ("pine", -146, 30.8, 1.1), ("maple", -100, 31.4, 1.0),
]
LAMPS = [polar(b, 9.4) for b in (-38, -78, -111, -146, 168, 139, 108, 38)]


def street_furniture():
    m = Mesh()
    for position in LAMPS + [Vector((x, 0, z)) for x, z in ((-2.5, 22.5), (2.5, 22.5), (2.5, 30.5))]:
        with m.at(position):
            props.lamp(m)
    for bearing in (-50, -136, 50, 116):
        with m.at(polar(bearing, 9.6), bearing + 180):
            props.bench(m)
    for prop, x, y, z in ((props.barrel, -2.9, 0, -11.2), (props.barrel, 11.6, 0, 2.3), (props.crate, 11.9, 0, 3.2),
                          (props.crate, -2.9, 0, -10.2), (props.barrel, -11.4, 0, -4.3), (props.barrel, -2.8, 0, 30.3),
                          (props.crate, -3.7, 0, 30), (props.crate, -3.7, 0.725, 30), (props.barrel, 9.1, 0, -8.7)):
        with m.at((x, y, z), 37 * x + 40 * y):
            prop(m)
    for side in (-1, 1):
        props.fence(m, [Vector((side * 2.7, 0, 11.5 + 1.9 * i)) for i in range(6)])
        props.fence(m, [polar(side * (10 + 5 * i), 23.2) for i in range(6)])
    masts = [polar(b, 10.2, 4.7) for b in (-104, -150, 160, 102)]
    for top in masts:
        m.tube([(top.x, 0, top.z), top, (top.x, 5, top.z)], [0.07, 0.05, 0], TIMBER * 1.4)
    for start, end in zip(masts, masts[1:]):
        props.bunting(m, start, end)
    return m


def plants(rng):
    trees, garden = Mesh(), Mesh()
    for kind, bearing, distance, scale in TREES:
        with trees.at(polar(bearing, distance), rng.uniform(0, 360), scale=scale):
            props.tree(trees, rng, kind)
    for bearing, distance in ((-47, 12.4), (-78, 13), (-110, 13.4), (-143, 13), (-169, 14.5), (139, 13.5), (108, 13),
                              (77, 14), (47, 12.6), (-20, 11.5), (21, 11.6), (-24, 21), (26, 21), (14, 30), (-60, 30)):
        with garden.at(polar(bearing, distance), rng.uniform(0, 360), scale=rng.uniform(0.9, 1.3)):
            props.bush(garden)
    beds = [polar(b, rng.uniform(9.9, 10.7)) for b in (-25, -31, -72, -84, -116, -141, -164, 144, 133, 84, 72, 30, 24)]
    beds += [polar(side * rng.uniform(18, 36), rng.uniform(12, 20)) for side in (-1, 1) for _ in range(7)]
    for position in beds:
        with garden.at(position):
            props.flowers(garden, rng)
    for bearing in (-15, -18, 24, 48, 51, 85, 112, 133, 136, 170, -160, -157, -122, -84, -81, -52):
        position = polar(bearing, terrain.coast(bearing) + rng.uniform(1, 3.8), -1)
        with garden.at(position, rng.uniform(0, 360), scale=rng.uniform(0.9, 2)):
            props.rock(garden)
    return trees, garden


def parts():
    """Every node, as (name, mesh, position, yaw)."""
    rng = Random(7)
    origin = Vector()
    shadows = [(polar(h.bearing, h.distance), 3.2) for h in HOUSES] + [(TOWER, 2.4)]
    shadows += [(polar(bearing, distance), scale) for _, bearing, distance, scale in TREES]
    doors = [(degrees(atan2(TOWER.x, TOWER.z)), TOWER.length - 2.3)]
    for number, h in enumerate(HOUSES, 1):
        front = h.distance - h.depth / 2
        doors.append((h.bearing + degrees(atan2(h.width * 0.23, front)), front))
        yield f"house{number}", buildings.house(h, rng), polar(h.bearing, h.distance), h.bearing + 180
    yield "tower", buildings.lighthouse(), TOWER, doors[0][0] + 180
    yield "fountain", buildings.fountain(), Vector((0, 0, -4)), 0
    yield "ground", terrain.ground(shadows), origin, 0
    yield "paving", terrain.paving(rng, doors), origin, 0
    yield "sea", terrain.sea(), Vector((0, terrain.SEA_LEVEL, 0)), 0
    yield "islands", terrain.far_islands(), origin, 0
    yield "pier", terrain.pier(rng), Vector((0, 0, (terrain.PIER_START + terrain.PIER_END) / 2)), 0
    stall, boat = Mesh(), Mesh()
    props.stall(stall)
    props.boat(boat)
    yield "stall", stall, Vector((-0.8, 0, -10.4)), 0
    yield "boat", boat, Vector((3.8, terrain.SEA_LEVEL, 39.5)), 8
    yield "street", street_furniture(), origin, 0
    trees, garden = plants(rng)
    yield "trees", trees, origin, 0
    yield "garden", garden, origin, 0


def build():
    glb = Glb()
    for name, mesh, position, yaw in parts():
        glb.node(name, mesh, position, turn(yaw=yaw) if yaw else None)
    glb.save("models/village.glb")
