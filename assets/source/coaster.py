"""A closed camera ribbon round the island, made from a tilted NURBS path: paths/coaster.glb."""

from math import asin, atan2, cos, degrees, sin, tau

import bpy
import numpy
import village
from glb import output
from mathutils import Matrix, Vector
from mathutils.bvhtree import BVHTree
from shapes import Y, polar, turn

RUNGS_PER_POINT = 6
CLEARANCE = 2.0
SPEED, GRAVITY = 12.0, 9.8
LOOP_RADIUS = 7.5
# Blender leaves a closed path's net twist as a kink at its seam. This sideways drift of the loop, in metres for each
# control point, brings the net twist to zero.
LOOP_DRIFT = 0.6
MAX_ROLL_PER_RUNG = 12
TO_BLENDER = Matrix(((1, 0, 0), (0, 0, -1), (0, 1, 0)))


def course():
    """The control points, each with the rider's up vector, or None where the turn's bank decides it."""
    points = [(Vector(p), None) for p in ((-28, 7.5, 34), (-17, 5.5, 34))]
    for i in range(9):
        a = tau * i / 8
        position = Vector((LOOP_RADIUS * sin(a) + 0.45 * (i - 4),
                           5.5 + LOOP_RADIUS * 1.15 * (1 - cos(a)), 39 + LOOP_DRIFT * (i - 4)))
        points.append((position + Vector((-6, 0, 0)), Vector((-sin(a), cos(a), 0))))
    points += [(Vector(p), None) for p in ((7, 6.5, 44), (19, 7.5, 39))]
    points += [(polar(bearing, radius, y), None) for bearing, radius, y in (
        (43, 41, 11), (60, 41, 15), (77, 42, 11), (93, 43, 4), (109, 43, 4), (125, 42, 11), (141, 40, 19),
        (158, 37, 23), (177, 34, 21.5))]
    points += [(Vector(p), None) for p in (
        (-9, 19, -31), (-16.5, 16.5, -24), (-17, 14, -14), (-11, 12.5, -7), (-3, 9, -3), (3, 6.5, 4), (2, 6.5, 13),
        (-6, 8.5, 18), (-15, 11.5, 16), (-24, 13, 10), (-33, 12.5, 7), (-42, 11, 11), (-44, 10, 21), (-38, 9, 30))]
    return points


def path(name, kind, points):
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions = "3D"
    spline = curve.splines.new(kind)
    spline.points.add(len(points) - 1)
    for point, position in zip(spline.points, points):
        point.co = (*position, 1)
    item = bpy.data.objects.new(name, curve)
    bpy.context.collection.objects.link(item)
    return item, spline


def rungs(item):
    """The evaluated ribbon's centre, forward and up at each rung, in glTF's axes."""
    mesh = item.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
    points = [v.co @ TO_BLENDER for v in mesh.vertices]
    normals = [v.normal @ TO_BLENDER for v in mesh.vertices]
    centres = [(a + b) / 2 for a, b in zip(points[::2], points[1::2])]
    return [(centre, (centres[(i + 1) % len(centres)] - centres[i - 1]).normalized(),
             (normals[2 * i] + normals[2 * i + 1]).normalized()) for i, centre in enumerate(centres)]


def bank(frames, i):
    """The up vector that leans into the turn at rung `i`."""
    before, after = frames[i - 4], frames[(i + 4) % len(frames)]
    bend = (after[1] - before[1]) / (after[0] - before[0]).length
    return Y * GRAVITY + Vector((bend.x, 0, bend.z)) * SPEED ** 2 * 0.55


def tilt(item, spline, points):
    """Tilts each control point from the path's untilted frame to the rider's."""
    frames = rungs(item)
    previous = 0.0
    for k, (point, (_, wanted)) in enumerate(zip(spline.points, points)):
        # A cyclic cubic path starts at its second control point.
        i = (k - 1) * RUNGS_PER_POINT % len(frames)
        _, forward, up = frames[i]
        wanted = wanted or bank(frames, i)
        angle = atan2(up.cross(wanted).dot(forward), up.dot(wanted))
        previous = point.tilt = angle + tau * round((previous - angle) / tau)


def check(frames):
    """Fails if the ride comes too near the village or rolls with a jerk."""
    roll = max(abs(degrees(asin(frames[i - 1][2].cross(up).dot(forward)))) for i, (_, forward, up) in enumerate(frames))
    assert roll <= MAX_ROLL_PER_RUNG, f"the ribbon rolls {roll:.0f} degrees in one rung; adjust LOOP_DRIFT"
    nearest = []
    for name, mesh, position, yaw in village.parts():
        tree = BVHTree.FromPolygons(*mesh.polygons())
        nearest.append((min(tree.find_nearest(turn(yaw=-yaw) @ (f[0] - position))[3] for f in frames), name))
    distance, name = min(nearest)
    print(f"paths/coaster.glb: {len(frames)} rungs, {distance:.1f} m from {name} at the nearest")
    assert distance >= CLEARANCE + 0.5, f"the ribbon's edge is within {CLEARANCE} m of {name}"


def build():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    points = course()
    item, spline = path("coaster", "NURBS", [TO_BLENDER @ position for position, _ in points])
    spline.use_cyclic_u, spline.order_u, spline.resolution_u = True, 4, RUNGS_PER_POINT
    item.data.bevel_mode = "OBJECT"
    item.data.bevel_object = path("width", "POLY", [(-0.5, 0, 0), (0.5, 0, 0)])[0]
    if rungs(item)[0][2].y < 0:
        for point in item.data.bevel_object.data.splines[0].points:
            point.co.x *= -1
    tilt(item, spline, points)
    check(rungs(item))
    item.select_set(True)
    bpy.context.view_layer.objects.active = item
    bpy.ops.object.convert(target="MESH")
    # Blender 3.4's glTF add-on uses an alias that NumPy 1.24 lacks.
    numpy.bool = bool
    bpy.ops.export_scene.gltf(filepath=str(output("paths/coaster.glb")), use_selection=True, export_texcoords=False)
