"""A hand-held signal lamp that shines along +Z: models/lantern.glb."""

from glb import Glb
from palette import CREAM, GOLD, IRON, RED, TEAL, TIMBER, WOOD
from shapes import GLOW, Mesh, fade, polar

AXIS_HEIGHT = 0.155


def build():
    m = Mesh()
    with m.at((0, AXIS_HEIGHT, 0), pitch=90):
        m.lathe([(0, -0.15), (0.022, -0.146), (0.04, -0.13), (0.044, -0.115)], GOLD, 16, True)
        m.lathe([(0.044, -0.115), (0.047, -0.1), (0.047, -0.07), (0.047, -0.058), (0.047, -0.02)],
                [TEAL, TEAL, CREAM, TEAL], 16, True)
        m.lathe([(0.038, -0.02), (0.038, 0.05)], GLOW, 16, True)
        for y in (-0.02, 0.05):
            m.lathe([(0.036, y - 0.007), (0.052, y - 0.007), (0.052, y + 0.007), (0.036, y + 0.007)], GOLD, 16)
        for i in range(8):
            m.tube([polar(45 * i, 0.045, -0.02), polar(45 * i, 0.045, 0.05)], 0.004, IRON)
        m.lathe([(0.046, 0.055), (0.05, 0.085), (0.07, 0.125)], TEAL, 16, True)
        m.lathe([(0.07, 0.125), (0.077, 0.127), (0.077, 0.146), (0.066, 0.148), (0.062, 0.134)], GOLD, 16)
        m.lathe([(0.062, 0.134), (0.04, 0.145), (0, 0.15)], GLOW, 16, True)
    m.tube([(0, 0.012, -0.105), (0, 0.05, -0.096), (0, 0.09, -0.082), (0, 0.125, -0.072)], [0.02, 0.024, 0.02, 0.022],
           fade(TIMBER, WOOD, 0, 0.12), 10)
    m.ball((0, 0.014, -0.105), (0.025, 0.014, 0.027), GOLD, 10, 4)
    m.tube([(0, 0.075, -0.075), (0, 0.068, -0.04), (0, 0.085, -0.02), (0, 0.11, -0.02)], 0.004, GOLD)
    m.tube([(0, 0.112, -0.048), (0, 0.095, -0.049), (0, 0.083, -0.04)], [0.006, 0.005, 0], RED)
    m.ball((0, 0.203, -0.088), (0.012, 0.009, 0.012), RED)
    glb = Glb()
    glb.node("lantern", m)
    glb.node("lens", position=(0, AXIS_HEIGHT, 0.15), parent="lantern")
    glb.save("models/lantern.glb")
