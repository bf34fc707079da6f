"""Skins and animates the cast: models/scout.glb, keeper.glb and robot.glb."""

import keeper
import rig
import robot
import scout
from glb import Glb


def build():
    for character in (scout, keeper, robot):
        name, frame = character.__name__, character.FRAME
        bones = rig.bones(frame)
        glb = Glb(glow=(0.25, 0.9, 0.85))
        glb.skinned(name, character.model(), bones)
        glb.node("eyes", position=frame.eyes - bones["head"][1], parent="head")
        rig.add_clips(glb, frame)
        glb.save(f"models/{name}.glb")
