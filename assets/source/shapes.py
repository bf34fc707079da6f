"""Vertex-coloured modelling in glTF's axes: metres, +Y up, +Z the front, angles in degrees."""

from collections import namedtuple
from contextlib import contextmanager
from math import cos, pi, radians, sin, tau

from mathutils import Matrix, Quaternion, Vector, noise

X, Y, Z = Vector((1, 0, 0)), Vector((0, 1, 0)), Vector((0, 0, 1))
Corner = namedtuple("Corner", "position normal colour weights")

# Given in place of a colour, this puts a face in the emissive material.
GLOW = "glow"


def rgb(code):
    """The linear colour of an sRGB hex code."""
    channels = [int(code[i:i + 2], 16) / 255 for i in (0, 2, 4)]
    return Vector([c / 12.92 if c < 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels])


def ramp(value, start, end):
    """Eases from 0 at `start` to 1 at `end`."""
    t = min(1, max(0, (value - start) / (end - start)))
    return t * t * (3 - 2 * t)


def fade(low, high, y0, y1):
    """A colour that changes with height."""
    return lambda p: low.lerp(high, ramp(p.y, y0, y1))


def mottle(point, size):
    """Smooth noise in about -1..1 with blotches `size` across."""
    return noise.noise(Vector(point) / size, noise_basis="PERLIN_NEW")


def polar(angle, radius, y=0.0):
    """The point at a bearing measured from +Z toward +X."""
    return Vector((radius * sin(radians(angle)), y, radius * cos(radians(angle))))


def turn(pitch=0.0, yaw=0.0, roll=0.0):
    """Pitch about X, then roll about Z, then yaw about Y."""
    return Quaternion(Y, radians(yaw)) @ Quaternion(Z, radians(roll)) @ Quaternion(X, radians(pitch))


def ring(y, rx, rz, sides, z=0.0):
    """A level ellipse, anticlockwise from above, that starts at the front."""
    return [Vector((rx * sin(tau * i / sides), y, z + rz * cos(tau * i / sides))) for i in range(sides)]


def area_normal(points):
    """A polygon's normal, twice as long as its area."""
    local = [p - points[0] for p in points]
    return sum((a.cross(b) for a, b in zip(local[1:], local[2:])), Vector())


class Mesh:
    """Convex faces. A colour is a linear vector, GLOW, or a function of the local position."""

    def __init__(self):
        self.faces = []
        self.matrix = Matrix()
        # On a skinned mesh: a bone's name, or a function from position to {bone: weight}.
        self.bone = None

    @contextmanager
    def at(self, position=(0, 0, 0), yaw=0, pitch=0, roll=0, scale=1):
        """Models in a local frame; a negative scale mirrors."""
        before = self.matrix
        scale = scale if isinstance(scale, tuple) else (scale,) * 3
        self.matrix = before @ Matrix.LocRotScale(Vector(position), turn(pitch, yaw, roll), scale)
        yield
        self.matrix = before

    def face(self, points, colour, normals=None):
        """One face, anticlockwise from its front. Repeated points are dropped."""
        points = [Vector(p) for p in points]
        kept = [i for i, p in enumerate(points) if (p - points[i - 1]).length > 1e-6]
        if len(kept) < 3:
            return
        normals = normals or [area_normal(points)] * len(points)
        normal_matrix = self.matrix.to_3x3().inverted().transposed()
        glows = colour is GLOW
        corners = []
        for i in kept:
            position = self.matrix @ points[i]
            tint = Vector((0.3, 0.3, 0.3)) if glows else colour(points[i]) if callable(colour) else colour
            weights = self.bone(position) if callable(self.bone) else self.bone and {self.bone: 1}
            corners.append(Corner(position, (normal_matrix @ normals[i]).normalized(), tint, weights))
        self.faces.append((glows, corners[::-1] if self.matrix.is_negative else corners))

    def loft(self, rings, colour, smooth=False, caps=(False, False)):
        """Skins rings that run anticlockwise about the way they advance; a list colours each band."""
        rings = [[Vector(p) for p in r] for r in rings]
        colours = colour if isinstance(colour, list) else [colour] * (len(rings) - 1)
        quads = [([a[i - 1], a[i], b[i], b[i - 1]], tint)
                 for a, b, tint in zip(rings, rings[1:], colours) for i in range(len(a))]

        def key(point):
            return tuple(round(c, 5) for c in point)

        normals = {}
        for quad, _ in quads if smooth else []:
            for k in {key(p) for p in quad}:
                normals[k] = normals.get(k, Vector()) + area_normal(quad).normalized()
        for quad, tint in quads:
            self.face(quad, tint, smooth and [normals[key(p)] for p in quad])
        if caps[0]:
            self.face(rings[0][::-1], colours[0])
        if caps[1]:
            self.face(rings[-1], colours[-1])

    def lathe(self, profile, colour, sides=8, smooth=False, caps=(False, False)):
        """Spins (radius, y) pairs, listed upward, about Y."""
        self.loft([ring(y, r, r, sides) for r, y in profile], colour, smooth, caps)

    def ball(self, centre, radii, colour, sides=8, bands=5, smooth=True, lumps=0.0):
        """An ellipsoid, made uneven by `lumps`."""
        centre = Vector(centre)
        radii = Vector(radii if isinstance(radii, tuple) else (radii,) * 3)
        seed = self.matrix @ centre
        rings = [ring(-cos(pi * i / bands), sin(pi * i / bands), sin(pi * i / bands), sides)
                 for i in range(bands + 1)]
        self.loft([[centre + p * radii * (1 + lumps * mottle(p + seed, 0.6)) for p in r] for r in rings],
                  colour, smooth)

    def box(self, centre, size, colour, skip=""):
        """A box without the faces named in `skip`: X, Y, Z the positive sides, x, y, z the negative."""
        centre, half = Vector(centre), Vector(size) / 2
        for name, n, u, v in (("X", X, Y, Z), ("x", -X, Z, Y), ("Y", Y, Z, X),
                              ("y", -Y, X, Z), ("Z", Z, X, Y), ("z", -Z, Y, X)):
            if name not in skip:
                self.face([centre + p * half for p in (n - u - v, n + u - v, n + u + v, n - u + v)], colour)

    def pillow(self, centre, size, bevel, colour):
        """A box with rounded edges."""
        x, y, z = Vector(size) / 2
        rings = []
        for level, inset in ((-y, bevel * 0.7), (bevel * 0.7 - y, 0), (y - bevel * 0.7, 0), (y, bevel * 0.7)):
            corners = [Vector((sx * (x - bevel), level, sz * (z - bevel))) + Vector(centre)
                       for sx, sz in ((1, 1), (1, -1), (-1, -1), (-1, 1))]
            rings.append([corner + polar(90 * i + step, bevel - inset)
                          for i, corner in enumerate(corners) for step in (0, 45, 90)])
        self.loft(rings, colour, caps=(True, True))

    def tube(self, points, radii, colour, sides=6, smooth=True, caps=(False, False)):
        """A tube through points, with one radius or a radius for each."""
        points = [Vector(p) for p in points]
        radii = radii if isinstance(radii, list) else [radii] * len(points)
        rings, frame = [], Quaternion()
        for i, (point, radius) in enumerate(zip(points, radii)):
            along = points[min(i + 1, len(points) - 1)] - points[max(i - 1, 0)]
            frame = (frame @ Y).rotation_difference(along) @ frame
            rings.append([point + frame @ polar(360 * (k + 0.5) / sides, radius) for k in range(sides)])
        self.loft(rings, colour, smooth, caps)

    def beam(self, start, end, width, colour, caps=(False, False)):
        """A square bar."""
        self.tube([start, end], width * 0.707, colour, 4, False, caps)

    def plate(self, x, y, z, width, height, colour):
        """A rectangle that faces +Z."""
        self.box((x, y, z), (width, height, 0), colour, "XxYyz")

    def disc(self, centre, rx, ry, colour, sides=10):
        """An ellipse that faces +Z."""
        self.face([Vector(centre) + Vector((rx * cos(tau * i / sides), ry * sin(tau * i / sides), 0))
                   for i in range(sides)], colour)

    def polygons(self):
        """Vertices and faces as BVHTree.FromPolygons takes them."""
        points, faces = [], []
        for _, corners in self.faces:
            faces.append(list(range(len(points), len(points) + len(corners))))
            points += [c.position for c in corners]
        return points, faces
