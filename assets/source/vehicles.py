"""A vintage pickup and a helicopter: models/car.glb and models/helicopter.glb."""

from math import cos, pi, sin, tau

import props
from glb import Glb
from mathutils import Vector
from palette import CREAM, GLASS, GOLD, INK, IRON, ORANGE, RED, STONE, TEAL, WHITE, WOOD
from shapes import GLOW, Mesh, fade, rgb, turn

CHROME = rgb("d5d8d6")
AXLES = {"front": 1.12, "rear": -1.02}


def wheel():
    m = Mesh()
    with m.at(roll=90):
        m.lathe([(0, -0.14), (0.11, -0.09), (0.22, -0.11), (0.36, -0.08), (0.36, 0.08), (0.22, 0.11), (0.11, 0.09),
                 (0, 0.14)], [CHROME, CREAM, INK, INK, INK, CREAM, CHROME], 12)
    return m


def fender(m, z):
    section = [(0.5, 0.41), (0.5, 0.54), (0.76, 0.54), (0.87, 0.48), (0.87, 0.41)]
    m.loft([[(x, 0.38 + r * sin(pi * i / 6), z + r * cos(pi * i / 6)) for x, r in section] for i in range(7)],
           RED * 0.75, True, (True, True))


def cab(m):
    def outline(y, half, back, front):
        return [Vector(p) for p in ((-half, y, front), (half, y, front), (half, y, back), (-half, y, back))]

    low, high = outline(1.1, 0.65, -0.36, 0.62), outline(1.62, 0.58, -0.31, 0.44)
    m.loft([outline(0.38, 0.65, -0.36, 0.62), outline(1.03, 0.65, -0.36, 0.62), low, high],
           [fade(RED * 0.7, RED, 0.4, 1), GOLD, CREAM], caps=(True, False))
    for i in range(4):
        corners = [low[i - 1], low[i], high[i], high[i - 1]]
        centre = sum(corners, Vector()) / 4
        lift = (corners[1] - corners[0]).cross(corners[2] - corners[1]).normalized() * 0.01
        m.face([centre.lerp(p, 0.84) + lift for p in corners], fade(GLASS * 0.5, GLASS * 1.6, 1.1, 1.6))
    m.pillow((0, 1.66, 0.08), (1.26, 0.16, 0.92), 0.1, CREAM)


def pickup():
    m = Mesh()
    cab(m)
    m.box((0, 0.4, 0), (1.1, 0.18, 3.4), IRON)
    arch = [(1, -0.52), (1, -0.18), (0.85, -0.06), (0.45, 0), (-0.45, 0), (-0.85, -0.06), (-1, -0.18), (-1, -0.52)]
    m.loft([[(x * half, max(0.46, top + y), z) for x, y in arch]
            for half, top, z in ((0.6, 1.11, 0.6), (0.52, 1.05, 1.45), (0.44, 0.97, 1.64))], RED, True, (False, True))
    m.box((0, 0.7, 1.65), (0.56, 0.42, 0.04), CHROME, "z")
    for i in range(5):
        m.plate(0.1 * (i - 2), 0.7, 1.68, 0.05, 0.34, IRON)
    m.box((0, 0.6, -1.04), (1.16, 0.2, 1.3), WOOD * 0.8)
    m.box((0, 0.76, -1.69), (1.16, 0.5, 0.06), RED)
    for z in (1.75, -1.76):
        m.box((0, 0.42, z), (1.6, 0.11, 0.1), CHROME)
    for sign in (1, -1):
        with m.at(scale=(sign, 1, 1)):
            for z in AXLES.values():
                fender(m, z)
            m.box((0.74, 0.37, 0.05), (0.24, 0.05, 1.08), IRON)
            m.box((0.61, 0.75, -1.05), (0.07, 0.56, 1.38), RED)
            m.box((0.61, 1.17, -1.05), (0.04, 0.12, 1.36), WOOD)
            for z in (-0.55, -1.55):
                m.box((0.575, 1.0, z), (0.04, 0.52, 0.07), WOOD * 0.7, "y")
            m.box((0.66, 0.95, -0.18), (0.04, 0.03, 0.13), CHROME, "x")
            m.box((0.61, 0.85, -1.75), (0.06, 0.12, 0.03), ORANGE, "Z")
            with m.at((0.63, 0.94, 1.42), pitch=90):
                m.lathe([(0, -0.14), (0.1, -0.05), (0.12, 0.08), (0.1, 0.08), (0, 0.11)],
                        [CHROME] * 3 + [GLOW], 8, True)
    with m.at((0.05, 0.705, -0.85), 12, scale=0.85):
        props.crate(m)
    return m


def fuselage():
    m = Mesh()
    sides = 12
    stations = [(-3.5, 0.05, 0.07, 1.75), (-1.4, 0.2, 0.24, 1.58), (-0.85, 0.58, 0.62, 1.35), (-0.2, 0.8, 0.82, 1.25),
                (0.45, 0.83, 0.84, 1.23), (0.53, 0.83, 0.835, 1.225), (1.15, 0.72, 0.72, 1.16),
                (1.65, 0.46, 0.46, 1.03), (1.85, 0.22, 0.22, 0.96), (1.9, 0, 0, 0.94)]
    rings = [[Vector((rx * cos(tau * i / sides), y + ry * sin(tau * i / sides), z)) for i in range(sides)]
             for z, rx, ry, y in stations]
    shell = Mesh()
    shell.loft(rings, WHITE, True)
    for index, (_, corners) in enumerate(shell.faces):
        band, strip = divmod(index, sides)
        colour = ORANGE if 1 <= strip <= 6 else CREAM
        if band in (5, 6) and 1 <= strip <= 6 or band == 3 and strip in (1, 6):
            colour = fade(GLASS * 0.45, GLASS * 1.7, 1.0, 2.0)
        elif strip in (0, 7):
            colour = WHITE
        m.face([c.position for c in corners], colour, [c.normal for c in corners])
    m.tube([r[3] for r in rings[5:8]], 0.025, ORANGE, 4)
    m.ball((0, 2.0, -0.35), (0.38, 0.3, 0.85), CREAM, 10, 6)
    m.tube([(0, 2.1, 0), (0, 2.6, 0)], 0.07, IRON)
    m.ball((0, 0.92, 1.88), (0.1, 0.1, 0.06), GLOW, 8, 4)
    with m.at((0, 1.75, -3.4), pitch=-22):
        m.ball((0, 0.18, 0), (0.05, 0.68, 0.27), TEAL, 6, 6)
    m.ball((0, 1.7, -2.6), (0.7, 0.035, 0.2), TEAL, 8, 4)
    m.tube([(0, 1.85, -3.42), (0.17, 1.85, -3.42)], 0.04, IRON)
    for x in (-1, 1):
        m.tube([(0.85 * x, y, z) for y, z in ((0.05, -1), (0.05, 1.2), (0.1, 1.45), (0.28, 1.65))], 0.05, IRON,
               caps=(True, True))
        for z in (-0.45, 0.8):
            m.tube([(0.85 * x, 0.05, z), (0.75 * x, 0.45, z), (0.4 * x, 0.72, z)], 0.04, STONE)
    return m


def rotor(blades, radius, chord):
    m = Mesh()
    m.ball((0, 0, 0), (chord * 0.8, chord * 0.45, chord * 0.8), RED, 8, 4)
    for i in range(blades):
        with m.at(yaw=360 * i / blades, roll=6):
            m.box((0, 0, radius * 0.46), (chord, 0.03, radius * 0.82), IRON, "Z")
            m.box((0, 0, radius * 0.935), (chord, 0.03, radius * 0.13), GOLD, "z")
    return m


def build():
    car = Glb(glow=(1.0, 0.85, 0.5))
    car.node("car", pickup())
    for axle, z in AXLES.items():
        for side, x in (("L", 0.73), ("R", -0.73)):
            car.node(f"wheel_{axle}_{side}", wheel(), (x, 0.36, z), parent="car")
    car.save("models/car.glb")

    helicopter = Glb(glow=(1.0, 0.85, 0.5))
    helicopter.node("helicopter", fuselage())
    helicopter.node("rotor", rotor(4, 2.5, 0.24), (0, 2.6, 0), parent="helicopter")
    helicopter.node("tail_rotor", rotor(3, 0.5, 0.11), (0.18, 1.85, -3.42), turn(roll=90), "helicopter")
    helicopter.loop("fly", 0.8, [{("rotor", "rotation"): turn(yaw=45 * i),
                                  ("tail_rotor", "rotation"): turn(roll=90) @ turn(yaw=90 * i)} for i in range(16)])
    helicopter.save("models/helicopter.glb")
