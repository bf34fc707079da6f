"""Opens a scene from shotcaller, with its shots. Run it as `blender -P scene.py`, and keep it beside its .glb."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy

DATA: dict[str, Any] = json.loads("{}")
# Frame 0 in shotcaller is frame 1 here.
FIRST: int = DATA["frames"][0] + 1
# The rate that the file is imported at. Some versions of the importer ignore a rate's fraction.
IMPORTED = 25
# The values of the properties that are no numbers. A key holds the place of one.
SWITCH = (False, True)
CHOICES = {"type": ("PERSP", "ORTHO"), "use_dof": SWITCH, "hide_render": SWITCH, "hide_viewport": SWITCH}


def curves_of(action: bpy.types.Action) -> Iterator[bpy.types.FCurve]:
    layers = getattr(action, "layers", [])
    bags = [bag for layer in layers for strip in layer.strips for bag in strip.channelbags]
    for holder in bags or [action]:
        yield from getattr(holder, "fcurves", [])


def import_file(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """Returns the new objects, whose keys lie on whole frames."""
    if not bpy.data.filepath and not bpy.data.is_dirty:
        for thing in list(scene.objects):
            bpy.data.objects.remove(thing)
    # The importer of Blender 3.4 uses a name that NumPy 1.24 lacks.
    vars(numpy).setdefault("bool", bool)
    objects, actions = set(bpy.data.objects), set(bpy.data.actions)
    scene.render.fps, scene.render.fps_base = IMPORTED, 1
    bpy.ops.import_scene.gltf(filepath=str(Path(__file__).resolve().parent / DATA["file"]))
    scale = DATA["rate"][0] / DATA["rate"][1] / IMPORTED
    for action in set(bpy.data.actions) - actions:
        for curve in curves_of(action):
            points = numpy.empty(2 * len(curve.keyframe_points), numpy.float32)
            curve.keyframe_points.foreach_get("co", points)
            frames = points[::2].astype(float) * scale
            points[::2] = FIRST + numpy.where(abs(frames - frames.round()) < 0.01, frames.round(), frames)
            curve.keyframe_points.foreach_set("co", points)
            curve.update()
    return [thing for thing in bpy.data.objects if thing not in objects]


def set_keys(data: bpy.types.ID, tracks: dict[str, list[tuple[int, list[float]]]]) -> None:
    for path, keys in tracks.items():
        holder, name = (data.dof, path[4:]) if path.startswith("dof.") else (data, path)
        for frame, numbers in keys:
            value = numbers if len(numbers) > 1 else numbers[0]
            setattr(holder, name, CHOICES[name][int(numbers[0])] if name in CHOICES else value)
            if len(keys) > 1:
                holder.keyframe_insert(name, frame=FIRST + frame)


def ramp(tree: bpy.types.NodeTree, stops: list[tuple[float, list[float]]], factor: Any) -> Any:
    node = tree.nodes.new("ShaderNodeValToRGB")
    elements = node.color_ramp.elements
    for number, (position, color) in enumerate(stops):
        element = elements[number] if number < 2 else elements.new(position)
        element.position, element.color = position, (*color, 1)
    tree.links.new(factor, node.inputs[0])
    return node.outputs[0]


def make_world() -> bpy.types.World:
    """The camera sees the sky, and surfaces are lit by the ambient light."""
    world = bpy.data.worlds.new("shotcaller")
    world.use_nodes = True
    tree = world.node_tree
    kinds = ("TexCoord", "SeparateXYZ", "MapRange", "LightPath", "MixRGB")
    way, axes, height, path, mix = (tree.nodes.new("ShaderNode" + kind) for kind in kinds)
    height.inputs[1].default_value = -1
    below, horizon, above = DATA["sky"]
    sky = ramp(tree, [(0.4, below), (0.5, horizon), (0.75, above)], height.outputs[0])
    ambient = ramp(tree, [(0, DATA["ambient"][0]), (1, DATA["ambient"][1])], height.outputs[0])
    background = next(node for node in tree.nodes if node.type == "BACKGROUND")
    for source, target in [
        (way.outputs["Generated"], axes.inputs[0]),
        (axes.outputs["Z"], height.inputs[0]),
        (path.outputs["Is Camera Ray"], mix.inputs[0]),
        (ambient, mix.inputs[1]),
        (sky, mix.inputs[2]),
        (mix.outputs[0], background.inputs[0]),
    ]:
        tree.links.new(source, target)
    return world


def holder_of(objects: list[bpy.types.Object], kind: str, mark: str) -> dict[Any, bpy.types.Object]:
    """The cameras or the lights, by their mark. An importer may put that on a parent of its own making."""
    marks = ((thing.get(mark, thing.parent and thing.parent.get(mark)), thing) for thing in objects)
    return {value: thing for value, thing in marks if thing.type == kind}


def main() -> None:
    scene = bpy.context.scene
    objects = import_file(scene)
    render, rate = scene.render, DATA["rate"][0] / DATA["rate"][1]
    render.fps = math.ceil(rate)
    render.fps_base = render.fps / rate
    (render.resolution_x, render.resolution_y), render.resolution_percentage = DATA["size"], 100
    scene.frame_start, scene.frame_end = FIRST, DATA["frames"][1]
    scene.world, scene.view_settings.view_transform = make_world(), "Standard"

    cameras, lights = holder_of(objects, "CAMERA", "shot"), holder_of(objects, "LIGHT", "lamp")
    for shot in DATA["cameras"]:
        camera = cameras[shot["shot"]]
        # From 4.2 on, the importer keys a zoom itself, for a sensor of its own.
        camera.data.animation_data_clear()
        camera.data.sensor_fit = "VERTICAL"
        set_keys(camera.data, shot["keys"])
        scene.timeline_markers.new(shot["shot"], frame=FIRST + shot["start"]).camera = camera
    for frame, name in DATA["markers"]:
        scene.timeline_markers.new(name, frame=FIRST + frame)
    for number, lamp in enumerate(DATA["lights"]):
        light = lights[number].data
        set_keys(light, lamp["keys"])
        light.use_shadow = lamp["shadows"]
        if hasattr(getattr(light, "cycles", None), "cast_shadow"):
            light.cycles.cast_shadow = lamp["shadows"]
    for thing in objects:
        if thing.type == "MESH" and "hiding" in thing.data:
            set_keys(thing, DATA["hidings"][thing.data["hiding"]])
    scene.camera = cameras[DATA["cameras"][0]["shot"]]
    scene.frame_set(FIRST)


main()
