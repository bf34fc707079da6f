"""The raptor: a young, big-eyed dinosaur with a striped back and a feathered crest and tail."""

from math import copysign, cos, radians, sin, tau

from mathutils import Vector
from mathutils.bvhtree import BVHTree
from palette import GOLD, INK, ORANGE, RED, WHITE
from raptor_rig import ARM, EYE, HEAD, LEG, LID_YAW, TAIL
from rig import SIDES, chain
from shapes import Mesh, X, Y, fade, ramp, rgb, ring

HIDE, STRIPE, BELLY = rgb("38b2ab"), rgb("1f7389"), rgb("fbe8bb")
MOUTH, TONGUE, GLINT = rgb("8a2f3c"), rgb("f0808a"), rgb("ffffff")
AROUND = 16
# Sections of the head from back to front: z, half the width, and the heights of the top, the lips and the chin.
SKULL = [(-0.185, 0, 0, 0, 0), (-0.168, 0.07, 0.07, 0, -0.06), (-0.12, 0.132, 0.13, 0, -0.112),
         (-0.05, 0.168, 0.165, -0.005, -0.145), (0.02, 0.176, 0.168, -0.028, -0.158),
         (0.07, 0.166, 0.15, -0.06, -0.16), (0.12, 0.146, 0.105, -0.08, -0.158), (0.17, 0.13, 0.052, -0.088, -0.153),
         (0.23, 0.122, 0.036, -0.09, -0.146), (0.29, 0.108, 0.032, -0.089, -0.136),
         (0.33, 0.08, 0.014, -0.088, -0.124), (0.354, 0.04, -0.022, -0.087, -0.108),
         (0.36, 0, -0.06, -0.087, -0.094)]
MOUTH_CORNER = 4
# The body from the tail's tip to the top of the neck: z, y, radius.
SPINE = [(-1.0, 0.77, 0), (-0.97, 0.758, 0.02), (-0.87, 0.72, 0.032), (-0.79, 0.697, 0.042), (-0.69, 0.675, 0.055),
         (-0.61, 0.66, 0.067), (-0.51, 0.647, 0.083), (-0.43, 0.638, 0.099), (-0.33, 0.628, 0.124),
         (-0.25, 0.62, 0.148), (-0.15, 0.612, 0.178), (-0.07, 0.61, 0.196), (0.03, 0.62, 0.2), (0.11, 0.65, 0.19),
         (0.18, 0.715, 0.162), (0.22, 0.8, 0.126), (0.238, 0.88, 0.106), (0.245, 0.95, 0.104), (0.245, 1.02, 0.11)]
SLIM = 0.88


def feather(m, root, length, pitch, yaw=0, roll=0):
    """A plume that points up, before it is turned."""
    with m.at(root, yaw, pitch, roll, length):
        m.loft([ring(y, r * 0.55, r, 6, z) for y, r, z in ((-0.1, 0.06, 0), (0.3, 0.17, 0.02), (0.6, 0.19, 0),
                                                           (0.85, 0.11, -0.06), (1, 0, -0.13))],
               lambda p: RED.lerp(ORANGE, ramp(p.y, 0, 0.5)).lerp(GOLD, ramp(p.y, 0.55, 1)), True)


def jaw_weights(p):
    """The lower half of the head follows the jaw from the corners of the mouth on."""
    share = round(16 * ramp(p.z - HEAD.z, -0.05, 0.09)) / 16
    return {"head": 1 - share, "jaw": share}


def skull(m):
    """Models the head with a mouth that opens, and returns its surface."""
    def section(z, width, top, lip, chin):
        """A rounded ring that starts at the left lip and runs over the top."""
        points = []
        for i in range(AROUND):
            x, y = (copysign(abs(round(f(tau * i / AROUND), 9)) ** 0.85, f(tau * i / AROUND)) for f in (cos, sin))
            points.append(Vector((width * x, lip + y * (top - lip if y > 0 else lip - chin), z)))
        return points

    def hide(p):
        return HIDE.lerp(STRIPE, 0.8 * ramp(p.y - 0.5 * p.z, 0.08, 0.2)).lerp(BELLY, 0.16 * ramp(p.z, 0.15, 0.35))

    def throat(p):
        return hide(p).lerp(BELLY, ramp(p.z - p.y, 0.02, 0.1))

    rings = [section(*row) for row in SKULL]
    # The halves are shaded as one surface, but each keeps its own colour and bones.
    whole = Mesh()
    whole.loft(rings, WHITE, True)
    lips = {round(z, 3): lip for z, _, _, lip, _ in SKULL}
    for _, corners in whole.faces:
        lower = any(c.position.y < lips[round(c.position.z, 3)] - 1e-4 for c in corners)
        m.bone = jaw_weights if lower else "head"
        m.face([c.position for c in corners], throat if lower else hide, [c.normal for c in corners])
    edges = [(r[0], r[AROUND // 2]) for r in rings[MOUTH_CORNER - 1:]]
    for (a, b), (c, d) in zip(edges, edges[1:]):
        m.bone = "head"
        m.face([a, c, d, b], MOUTH)
        m.bone = jaw_weights
        m.face([b, d, c, a], MOUTH)
    m.ball((0, -0.086, 0.2), (0.06, 0.02, 0.1), TONGUE, 8, 4)
    m.bone = "head"
    smile = [left for left, _ in edges[1:]] + [right for _, right in edges[-2:0:-1]]
    m.tube(smile, 0.0045, STRIPE * 0.3, 4)
    return BVHTree.FromPolygons(*whole.polygons())


def eye(m, side, sign):
    radius = 0.078

    def dome(size, angles, colour, sides):
        """Bands of a sphere, between angles from the local +Y."""
        m.lathe([(size * sin(radians(a)), size * cos(radians(a))) for a in angles], colour, sides, True)

    with m.at(EYE * Vector((sign, 1, 1))):
        m.bone = "head"
        with m.at(yaw=sign * 13, pitch=88):
            def iris(p):
                return rgb("9a4a16").lerp(rgb("ffbe3c"), ramp(p.z, -0.035, 0.035))

            dome(radius, (115, 78, 49, 46, 34, 17, 0), [WHITE] * 2 + [INK, iris] + [INK * 0.4] * 2, 20)
        for yaw, pitch, size in ((-13, 74, 8), (13, 102, 3.5)):
            with m.at(yaw=sign * 13 + yaw, pitch=pitch):
                dome(radius + 0.001, (size, 0), GLINT, 10)
        m.bone = f"lid_{side}"
        with m.at(yaw=sign * LID_YAW, pitch=-56):
            # The lashes fade toward the nose, where a dark line would read as a frown.
            m.lathe([(radius - 0.004, -0.004), (radius + 0.006, -0.003), (radius + 0.006, 0.004)],
                    lambda p: HIDE.lerp(STRIPE * 0.25, ramp(sign * p.x, -0.06, -0.01)), 16, True)
            dome(radius + 0.006, (87.3, 65, 42, 20, 0), HIDE, 16)


def head(m):
    surface = skull(m)
    for side, sign in SIDES:
        eye(m, side, sign)
        with m.at(scale=(sign, 1, 1)):
            m.bone = "head"
            nostril = surface.ray_cast(Vector((0.042, 1, 0.318)), -Y)[0]
            m.ball(nostril, (0.011, 0.007, 0.014), STRIPE * 0.25, 6, 4)
            for y, z, size in ((-0.012, 0.15, 0.008), (-0.035, 0.175, 0.006), (-0.04, 0.135, 0.007)):
                m.ball(surface.ray_cast(Vector((1, y, z)), -X)[0], (0.003, size, size), STRIPE, 6, 3)
            for x, z, length in ((0.106, 0.245, 0.02), (0.092, 0.29, 0.025)):
                m.tube([(x, -0.08, z), (x + 0.009, -0.098, z), (x + 0.012, -0.09 - length, z)], [0.011, 0.01, 0],
                       WHITE, 5)
            m.bone = "crest"
            feather(m, (0.05, 0.11, -0.07), 0.17, -58, -22)
    for y, z, length, pitch in ((0.15, 0.03, 0.12, -30), (0.14, -0.03, 0.17, -45), (0.11, -0.1, 0.19, -68),
                                (0.05, -0.14, 0.15, -92)):
        feather(m, (0, y, z), length, pitch)


def body(m):
    centres = [Vector((0, y, z)) for z, y, _ in SPINE]
    spine = chain([*reversed(TAIL), "hips", "chest", "neck", "head"], [3, 5, 7, 9, 12.5, 15, 17], 1.2)
    # Each point's section, and how far round it lies from the belly (-1) to the back (1).
    rings, places = [], {}
    for i, (centre, (_, _, radius)) in enumerate(zip(centres, SPINE)):
        back = (centres[min(i + 1, len(SPINE) - 1)] - centres[max(i - 1, 0)]).cross(X).normalized()
        rings.append([])
        for k in range(AROUND):
            a = tau * k / AROUND
            rings[i].append(centre + radius * (X * SLIM * cos(a) + back * sin(a)))
            places[rings[i][k].to_tuple(4)] = i, sin(a)

    def plain(p):
        up = places[p.to_tuple(4)][1]
        return BELLY.lerp(HIDE, ramp(up, -0.7, -0.4)).lerp(STRIPE, 0.25 * ramp(up, 0.4, 1))

    def striped(p):
        return plain(p).lerp(STRIPE, ramp(places[p.to_tuple(4)][1], -0.2, 0.5))

    m.bone = lambda p: spine(Y * places[p.to_tuple(4)][0])
    m.loft(rings, [striped if i % 2 == 0 and i < 15 else plain for i in range(len(SPINE) - 1)], True)
    for i in (4, 6, 8, 10, 12):
        m.bone = lambda p: spine(Y * i)
        feather(m, rings[i][AROUND // 4] - Y * 0.012, 0.07 + 0.25 * SPINE[i][2], -42)
    m.bone = "tail4"
    for yaw, z, length in ((0, 0, 0.23), (28, 0.03, 0.2), (-28, 0.03, 0.2), (52, 0.08, 0.15), (-52, 0.08, 0.15)):
        with m.at((0, 0.755, -0.96), pitch=-70):
            feather(m, (0, -z, 0), length, 0, 0, yaw)


def digit(m, root, yaw, length, girth, pitch=0):
    """A toe or finger with its claw, along +Z before it is turned."""
    with m.at(root, yaw, pitch):
        m.tube([(0, 0, 0), (0, -0.1 * girth, length * 0.7), (0, -0.2 * girth, length), (0, -0.2 * girth, length * 1.1)],
               [girth, girth, girth * 0.7, 0], HIDE, 6)
        m.tube([(0, 0, length * 0.9), (0, -0.1 * girth, length + 0.7 * girth),
                (0, -0.8 * girth, length + 1.5 * girth)], [girth * 0.6, girth * 0.45, 0], WHITE, 5)


def leg(m, side):
    hip, knee, hock, ball = LEG.values()
    m.bone = f"thigh_{side}"
    with m.at(knee, pitch=-31.5, roll=5, scale=(0.74, 1, 1)):
        m.lathe([(0, -0.062), (0.052, -0.045), (0.08, 0), (0.118, 0.11), (0.132, 0.2), (0.112, 0.29), (0.06, 0.345),
                 (0, 0.36)], fade(HIDE, HIDE.lerp(STRIPE, 0.5), 0.15, 0.36), 10, True)
    m.bone = chain([f"foot_{side}", f"hock_{side}", f"shin_{side}"], [ball.y + 0.02, hock.y], 0.03)
    m.tube([ball, ball.lerp(hock, 0.35), ball.lerp(hock, 0.75), hock, hock.lerp(knee, 0.25), hock.lerp(knee, 0.7),
            knee], [0.042, 0.037, 0.038, 0.048, 0.047, 0.06, 0.048], HIDE, 8)
    m.bone = f"foot_{side}"
    m.ball(ball + Vector((0, 0.003, 0.005)), (0.056, 0.045, 0.06), HIDE, 8, 4)
    for yaw, length in ((-30, 0.11), (2, 0.135), (34, 0.11)):
        digit(m, ball - Y * 0.01, yaw, length, 0.031)


def arm(m, side):
    shoulder, elbow = ARM.values()
    wrist = elbow + Vector((-0.025, 0.025, 0.11))
    m.bone = f"arm_{side}"
    m.ball(shoulder, 0.046, HIDE, 8, 4)
    m.tube([shoulder, elbow], [0.042, 0.029], HIDE, 8)
    m.bone = f"hand_{side}"
    m.ball(elbow, 0.03, HIDE, 6, 4)
    m.tube([elbow, wrist], [0.028, 0.023], HIDE, 8)
    m.ball(wrist, 0.028, HIDE, 6, 4)
    for yaw in (-42, -8, 26):
        digit(m, wrist, yaw, 0.048, 0.013, 35)


def model():
    m = Mesh()
    with m.at(HEAD):
        head(m)
    body(m)
    for side, sign in SIDES:
        with m.at(scale=(sign, 1, 1)):
            leg(m, side)
            arm(m, side)
    return m
