"""The robot: a small enamelled companion with a glowing face."""

from math import cos, pi, sin

from mathutils import Vector
from palette import CREAM, GOLD, IRON, ORANGE, RED, TEAL, WHITE
from rig import SIDES, Frame
from shapes import GLOW, Mesh, fade, rgb

FRAME = Frame(ankle=0.05, knee=0.22, hip=(0.075, 0.4), waist=0.43, chest=0.5, neck=0.68, shoulder=(0.175, 0.605),
              elbow=(0.2, 0.48), wrist=(0.212, 0.365), eyes=Vector((0, 0.82, 0.13)), mouth=Vector((0, 0.765, 0.13)))


def screen(width, height, corner, z):
    """A rounded rectangle on the face."""
    return [(sx * (width - corner) + corner * cos(pi * (i + k / 4) / 2),
             0.805 + sy * (height - corner) + corner * sin(pi * (i + k / 4) / 2), z)
            for i, (sx, sy) in enumerate(((1, 1), (-1, 1), (-1, -1), (1, -1))) for k in range(5)]


def head(m):
    m.bone = "head"
    m.loft([screen(0.1, 0.06, 0.05, -0.125), screen(0.145, 0.1, 0.07, -0.1), screen(0.16, 0.115, 0.075, -0.04),
            screen(0.16, 0.115, 0.075, 0.08), screen(0.15, 0.105, 0.07, 0.12), screen(0.134, 0.09, 0.06, 0.134),
            screen(0.125, 0.081, 0.054, 0.125)], [WHITE] * 4 + [TEAL] * 2, True, (True, False))
    m.face(screen(0.125, 0.081, 0.054, 0.125), rgb("223444"))
    m.tube([(0, 0.91, 0), (0.012, 0.975, 0)], [0.012, 0.005], IRON)
    m.ball((0.013, 0.985, 0), 0.021, RED)
    for _, sign in SIDES:
        with m.at(scale=(sign, 1, 1)):
            m.bone = "head"
            with m.at((0.155, 0.8, 0), roll=-90):
                m.lathe([(0.052, 0), (0.048, 0.025), (0.025, 0.036), (0, 0.038)], [ORANGE, ORANGE, GOLD], 10, True)
            m.disc((0.09, 0.774, 0.128), 0.015, 0.008, rgb("ee8a7a"), 8)
            with m.at((0.057, 0.866, 0.128), roll=-10):
                m.plate(0, 0, 0, 0.034, 0.005, GLOW)
            m.bone = "blink"
            m.disc((0.055, 0.82, 0.128), 0.024, 0.031, GLOW, 16)
    m.bone = "mouth"
    edges = [[(0.03 * t, 0.768 - depth * (1 - t * t), 0.128) for depth in (0.017, 0.007)]
             for t in (-1, -0.7, -0.3, 0.3, 0.7, 1)]
    for (a, b), (c, d) in zip(edges, edges[1:]):
        m.face([a, c, d, b], GLOW)


def body(m):
    m.bone = "hips"
    m.ball((0, 0.41, 0), (0.105, 0.06, 0.08), IRON, 10, 4)
    m.bone = "chest"
    m.lathe([(0.04, 0.65), (0.036, 0.71)], IRON, 8, True)
    with m.at(scale=(1, 1, 0.82)):
        m.lathe([(0, 0.415), (0.11, 0.42), (0.14, 0.46), (0.146, 0.48), (0.15, 0.58), (0.125, 0.645), (0, 0.67)],
                [TEAL, TEAL, GOLD] + [fade(CREAM, WHITE, 0.48, 0.62)] * 3, 14, True)
    with m.at((0, 0.555, 0.112), pitch=90):
        m.lathe([(0.047, 0), (0.044, 0.018), (0.03, 0.018), (0, 0.024)], [ORANGE, ORANGE, GLOW], 12, True)
    m.pillow((0, 0.55, -0.13), (0.16, 0.15, 0.07), 0.02, ORANGE)


def limbs(m, side):
    shoulder, elbow, wrist = (Vector((*p, 0)) for p in (FRAME.shoulder, FRAME.elbow, FRAME.wrist))
    m.bone = f"upper_arm_{side}"
    m.ball(shoulder, 0.045, ORANGE)
    m.tube([elbow, shoulder], 0.018, IRON)
    m.bone = f"forearm_{side}"
    m.ball(elbow, 0.028, IRON, 6, 4)
    m.tube([wrist, elbow.lerp(wrist, 0.12)], [0.039, 0.03], WHITE, 8, caps=(True, True))
    m.bone = f"hand_{side}"
    with m.at(wrist):
        m.ball((0, -0.03, 0), (0.022, 0.044, 0.033), TEAL, 6, 4)
        m.ball((-0.006, -0.022, 0.033), (0.013, 0.02, 0.016), TEAL, 5, 3)
    with m.at((FRAME.hip[0], 0, 0)):
        m.bone = f"thigh_{side}"
        m.lathe([(0.022, 0.22), (0.026, 0.41)], IRON, 8, True)
        m.bone = f"shin_{side}"
        m.ball((0, FRAME.knee, 0), 0.037, ORANGE, 8, 4)
        m.lathe([(0.05, 0.055), (0.036, 0.2)], WHITE, 8, True, (True, True))
        m.bone = f"foot_{side}"
        m.pillow((0, 0.03, 0.022), (0.105, 0.06, 0.16), 0.028, TEAL)


def model():
    m = Mesh()
    head(m)
    body(m)
    for side, sign in SIDES:
        with m.at(scale=(sign, 1, 1)):
            limbs(m, side)
    return m
