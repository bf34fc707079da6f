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
FIRST_FRAME: int = DATA["frames"][0] + 1
FRAMES_PER_SECOND: float = DATA["rate"][0] / DATA["rate"][1]
# The file is imported at this whole rate and then retimed, since some versions of the importer ignore a fraction.
IMPORT_RATE = 25
# The values of the properties that are not numbers. A key holds the index of one.
BOOLEAN = (False, True)
CHOICES = {"type": ("PERSP", "ORTHO"), "use_dof": BOOLEAN, "hide_render": BOOLEAN, "hide_viewport": BOOLEAN}


def curves_of(action: bpy.types.Action) -> Iterator[bpy.types.FCurve]:
    """Newer versions of Blender keep an action's curves in its layers, and older ones in the action itself."""
    layers = getattr(action, "layers", [])
    bags = [bag for layer in layers for strip in layer.strips for bag in strip.channelbags]
    for owner in bags or [action]:
        yield from getattr(owner, "fcurves", [])


def retime(curve: bpy.types.FCurve) -> None:
    """Moves an imported curve's keys to the scene's rate. A key within 0.01 of a whole frame is put on that frame."""
    points = numpy.empty(2 * len(curve.keyframe_points), numpy.float32)
    curve.keyframe_points.foreach_get("co", points)
    frames = points[::2].astype(float) * (FRAMES_PER_SECOND / IMPORT_RATE)
    points[::2] = FIRST_FRAME + numpy.where(abs(frames - frames.round()) < 0.01, frames.round(), frames)
    curve.keyframe_points.foreach_set("co", points)
    curve.update()


def import_file(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """Imports the .glb, and returns the new objects."""
    is_startup_scene = not bpy.data.filepath and not bpy.data.is_dirty
    if is_startup_scene:
        for obj in list(scene.objects):
            bpy.data.objects.remove(obj)
    # The importer of Blender 3.4 uses a name that NumPy 1.24 lacks.
    vars(numpy).setdefault("bool", bool)
    old_objects = set(bpy.data.objects)
    old_actions = set(bpy.data.actions)
    scene.render.fps = IMPORT_RATE
    scene.render.fps_base = 1
    bpy.ops.import_scene.gltf(filepath=str(Path(__file__).resolve().parent / DATA["file"]))
    for action in set(bpy.data.actions) - old_actions:
        for curve in curves_of(action):
            retime(curve)
    return [obj for obj in bpy.data.objects if obj not in old_objects]


def set_keys(data: bpy.types.ID, tracks: dict[str, list[tuple[int, list[float]]]]) -> None:
    """Sets each property that has a track, and animates those with more than one key."""
    for path, keys in tracks.items():
        owner = data.dof if path.startswith("dof.") else data
        name = path.split(".")[-1]
        for frame, numbers in keys:
            if name in CHOICES:
                setattr(owner, name, CHOICES[name][int(numbers[0])])
            else:
                setattr(owner, name, numbers if len(numbers) > 1 else numbers[0])
            if len(keys) > 1:
                owner.keyframe_insert(name, frame=FIRST_FRAME + frame)


def add_color_ramp(tree: bpy.types.NodeTree, stops: list[tuple[float, list[float]]], factor: Any) -> Any:
    """Returns the output of a new ramp, which the socket `factor` drives."""
    node = tree.nodes.new("ShaderNodeValToRGB")
    elements = node.color_ramp.elements
    for number, (position, color) in enumerate(stops):
        # A new ramp comes with two elements.
        element = elements[number] if number < 2 else elements.new(position)
        element.position = position
        element.color = (*color, 1)
    tree.links.new(factor, node.inputs[0])
    return node.outputs[0]


def make_world() -> bpy.types.World:
    """The camera sees the sky, and surfaces are lit by the ambient light."""
    world = bpy.data.worlds.new("shotcaller")
    world.use_nodes = True
    tree = world.node_tree
    coordinates = tree.nodes.new("ShaderNodeTexCoord")
    axes = tree.nodes.new("ShaderNodeSeparateXYZ")
    height = tree.nodes.new("ShaderNodeMapRange")
    light_path = tree.nodes.new("ShaderNodeLightPath")
    mix = tree.nodes.new("ShaderNodeMixRGB")
    background = next(node for node in tree.nodes if node.type == "BACKGROUND")

    # A ray's height runs from 0 straight down to 1 straight up.
    height.inputs[1].default_value = -1
    tree.links.new(coordinates.outputs["Generated"], axes.inputs[0])
    tree.links.new(axes.outputs["Z"], height.inputs[0])
    below, horizon, above = DATA["sky"]
    sky = add_color_ramp(tree, [(0.4, below), (0.5, horizon), (0.75, above)], height.outputs[0])
    ambient = add_color_ramp(tree, [(0, DATA["ambient"][0]), (1, DATA["ambient"][1])], height.outputs[0])

    tree.links.new(light_path.outputs["Is Camera Ray"], mix.inputs[0])
    tree.links.new(ambient, mix.inputs[1])
    tree.links.new(sky, mix.inputs[2])
    tree.links.new(mix.outputs[0], background.inputs[0])
    return world


def by_mark(objects: list[bpy.types.Object], kind: str, mark: str) -> dict[Any, bpy.types.Object]:
    """The cameras or the lights, by a custom property. An importer may put that on a parent of its own making."""
    return {obj.get(mark, obj.parent and obj.parent.get(mark)): obj for obj in objects if obj.type == kind}


def set_up_render(scene: bpy.types.Scene) -> None:
    render = scene.render
    render.fps = math.ceil(FRAMES_PER_SECOND)
    render.fps_base = render.fps / FRAMES_PER_SECOND
    render.resolution_x, render.resolution_y = DATA["size"]
    render.resolution_percentage = 100
    scene.frame_start = FIRST_FRAME
    scene.frame_end = DATA["frames"][1]
    scene.world = make_world()
    scene.view_settings.view_transform = "Standard"


def set_up_cameras(scene: bpy.types.Scene, objects: list[bpy.types.Object]) -> None:
    """Gives each shot's camera its lens, and a marker that cuts to it."""
    cameras = by_mark(objects, "CAMERA", "shot")
    for shot in DATA["cameras"]:
        camera = cameras[shot["shot"]]
        # From 4.2 on, the importer keys a zoom itself, for a sensor of its own.
        camera.data.animation_data_clear()
        camera.data.sensor_fit = "VERTICAL"
        set_keys(camera.data, shot["keys"])
        marker = scene.timeline_markers.new(shot["shot"], frame=FIRST_FRAME + shot["start"])
        marker.camera = camera
    scene.camera = cameras[DATA["cameras"][0]["shot"]]


def set_up_lights(objects: list[bpy.types.Object]) -> None:
    lights = by_mark(objects, "LIGHT", "lamp")
    for number, lamp in enumerate(DATA["lights"]):
        light = lights[number].data
        set_keys(light, lamp["keys"])
        light.use_shadow = lamp["shadows"]
        if hasattr(getattr(light, "cycles", None), "cast_shadow"):
            light.cycles.cast_shadow = lamp["shadows"]


def hide_skinned_meshes(objects: list[bpy.types.Object]) -> None:
    for obj in objects:
        if obj.type == "MESH" and "hiding" in obj.data:
            set_keys(obj, DATA["hidings"][obj.data["hiding"]])


def main() -> None:
    scene = bpy.context.scene
    objects = import_file(scene)
    set_up_render(scene)
    set_up_cameras(scene, objects)
    set_up_lights(objects)
    hide_skinned_meshes(objects)
    for frame, name in DATA["markers"]:
        scene.timeline_markers.new(name, frame=FIRST_FRAME + frame)
    scene.frame_set(FIRST_FRAME)


main()
