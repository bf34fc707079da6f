"""The raptor's skeleton and its looping clips. The left side is +X."""

from collections import namedtuple
from math import cos, pi, radians, sin, sqrt, tau

from mathutils import Quaternion, Vector
from rig import SIDES
from shapes import X, ramp, turn

# The middle of the skull, and from there the middle of the left eyeball, whose lid faces LID_YAW degrees outward.
HEAD, EYE, LID_YAW = Vector((0, 1.06, 0.29)), Vector((0.091, 0.064, 0.08)), 12
EYES = HEAD + Vector((0, EYE.y, 0.14))
LEG = {"thigh": Vector((0.125, 0.58, -0.02)), "shin": Vector((0.15, 0.37, 0.11)),
       "hock": Vector((0.15, 0.19, -0.08)), "foot": Vector((0.15, 0.042, 0))}
ARM = {"arm": Vector((0.125, 0.72, 0.23)), "hand": Vector((0.175, 0.62, 0.28))}
TAIL = {"tail1": (0, 0.63, -0.2), "tail2": (0, 0.64, -0.4), "tail3": (0, 0.66, -0.6), "tail4": (0, 0.7, -0.8)}

# `duty` is the share of a cycle that a foot is down; `travel`, `lift`, `crouch` and `bob` are in metres.
Gait = namedtuple("Gait", "speed duty travel lift crouch bob lean wag gape")
WALK = Gait(1.5, 0.54, 0.58, 0.1, 0.012, 0.016, 4, 7, 3)
RUN = Gait(4.5, 0.3, 0.62, 0.2, 0.035, -0.03, 13, 4, 14)


def _bones():
    table = {}

    def add(parent, joints, suffix="", sign=1):
        for name, position in joints.items():
            table[name + suffix] = (parent, Vector(position) * Vector((sign, 1, 1)))
            parent = name + suffix

    add(None, {"hips": (0, 0.6, -0.02), "chest": (0, 0.66, 0.12), "neck": (0, 0.8, 0.22), "head": (0, 0.98, 0.25),
               "jaw": HEAD + Vector((0, -0.04, 0))})
    add("hips", TAIL)
    add("head", {"crest": HEAD + Vector((0, 0.12, -0.06))})
    for side, sign in SIDES:
        for parent, joints in (("hips", LEG), ("chest", ARM), ("head", {"lid": HEAD + EYE})):
            add(parent, joints, f"_{side}", sign)
    return table


BONES = _bones()


class Pose:
    """Bone rotations and the hips' offset. The hips are placed before the feet."""

    def __init__(self):
        self.rotations = {name: Quaternion() for name in BONES}
        self.offset = Vector()

    def bend(self, **angles):
        """Sets bones to (pitch, yaw, roll)."""
        self.rotations.update({name: turn(*value) for name, value in angles.items()})

    def blink(self, amount):
        for side, sign in SIDES:
            self.rotations[f"lid_{side}"] = Quaternion(turn(yaw=sign * LID_YAW) @ X, radians(97 * amount))

    def arm(self, side, forward, curl):
        self.bend(**{f"arm_{side}": (-forward,), f"hand_{side}": (curl,)})

    def tail(self, phase, wag, rise=0.0, bounce=0.0):
        """A wave that travels to the tip: sideways once for each turn of `phase`, and up and down twice."""
        for i, name in enumerate(TAIL):
            self.rotations[name] = turn(rise + bounce * sin(2 * phase - 0.9 * i), wag * sin(phase - 0.75 * i))

    def step(self, side, z=0.0, lift=0.0, heel=0.0, toes=0.0):
        """Puts the ball of a foot `z` ahead of and `lift` above where it rests, whatever the hips do."""
        names = [f"{name}_{side}" for name in LEG]
        hip, knee, hock, ball = (BONES[name][1] for name in names)
        hips, pivot = self.rotations["hips"], BONES["hips"][1]
        start = pivot + self.offset + hips @ (hip - pivot)
        reach = ball + Vector((0, lift, z)) + turn(heel) @ (hock - ball) - start
        thigh, shin = (knee - hip).length, (hock - knee).length
        assert reach.length < thigh + shin, "the foot is out of reach"
        along = (thigh ** 2 - shin ** 2 + reach.length_squared) / (2 * reach.length)
        bent = reach.normalized() * along + reach.cross(X).normalized() * sqrt(thigh ** 2 - along ** 2)
        world = [(knee - hip).rotation_difference(bent), (hock - knee).rotation_difference(reach - bent),
                 turn(heel), turn(toes)]
        for name, parent, rotation in zip(names, [hips] + world, world):
            self.rotations[name] = parent.inverted() @ rotation

    def channels(self):
        values = {(name, "rotation"): rotation for name, rotation in self.rotations.items()}
        values["hips", "translation"] = BONES["hips"][1] + self.offset
        return values


def pulse(t, start, end, ease):
    """1 between `start` and `end`, easing in and out over `ease`."""
    return ramp(t, start - ease, start) * ramp(t, end + ease, end)


def idle(pose, t):
    a = tau * t
    breath = sin(2 * a)
    left, right = pulse(t, 0.2, 0.36, 0.07), pulse(t, 0.58, 0.76, 0.07)
    pose.offset = Vector((0.012 * sin(a), 0.006 * breath, 0))
    pose.bend(hips=(0.8 * breath, 0, -sin(a)), chest=(-2 * breath, 2 * sin(a)),
              neck=(2 * sin(2 * a - 0.7), 6 * left - 5 * right),
              head=(-3 * right, 10 * left - 8 * right, 11 * right - 5 * left),
              jaw=(1 + breath + 6 * right,), crest=(3 * breath + 8 * right,))
    pose.tail(2 * a, 6, 1)
    pose.blink(max(pulse(t, at, at + 0.005, 0.025) for at in (0.45, 0.9)))
    for side, sign in SIDES:
        pose.arm(side, 4 * sin(2 * a - 0.5), 6 * sin(2 * a + sign))
        pose.step(side)


def talk(pose, t):
    a = tau * t
    phrase = pulse(t, 0.06, 0.36, 0.05) + pulse(t, 0.55, 0.86, 0.05)
    chirp = phrase * (0.5 - 0.5 * cos(12 * a)) * (0.8 + 0.2 * sin(5 * a))
    pose.offset = Vector((0.01 * sin(a), 0.012 * phrase * sin(4 * a), 0))
    pose.bend(hips=(-2 * phrase,), chest=(2 * sin(4 * a), 3 * sin(a)), neck=(4 * phrase + 2 * chirp,),
              head=(-5 * phrase - 7 * chirp, -4 * sin(a), 8 * sin(a)), jaw=(2 + 26 * chirp,),
              crest=(9 * phrase + 6 * chirp,))
    pose.tail(4 * a, 8, 3)
    pose.blink(pulse(t, 0.455, 0.465, 0.03))
    for side, sign in SIDES:
        pose.arm(side, phrase * (22 + 14 * sin(4 * a + sign)), -16 * phrase * sin(4 * a + sign - 0.8))
        pose.step(side)


def stride(gait):
    def clip(pose, t):
        a = tau * t
        # 1 in the middle of each foot's stance, where a walk is highest and a run lowest.
        beat = cos(2 * a - tau * gait.duty)
        sway = cos(a - pi * gait.duty)
        nod = sin(2 * a - tau * gait.duty)
        pose.offset = Vector((0.014 * sway, gait.bob * beat - gait.crouch, 0))
        pose.bend(hips=(gait.lean + 1.5 * nod, -5 * cos(a), 2.5 * sway), chest=(gait.lean * 0.4, 3 * cos(a)),
                  neck=(gait.lean * 1.1 + 4 * nod, 2 * cos(a), -2 * sway),
                  head=(-gait.lean * 2.4 - 4.5 * nod, 0, sway), jaw=(gait.gape * (1 + 0.3 * nod),),
                  crest=(-gait.lean + 6 * nod,))
        pose.tail(a + 2.2, gait.wag, -gait.lean * 0.3, 3)
        for side, sign in SIDES:
            phase = (t + (sign < 0) * 0.5) % 1
            if phase < gait.duty:
                u = phase / gait.duty
                z, lift, heel, toes = 0.5 - u, 0, -12 + 62 * u * u, 0
            else:
                u = (phase - gait.duty) / (1 - gait.duty)
                # The foot leaves and meets the ground at the ground's own speed.
                z = ramp(u, 0, 1) - 0.5 - (1 / gait.duty - 1) * u * (1 - u) * (1 - 2 * u)
                lift = gait.lift * sin(pi * u)
                heel = 50 - 62 * ramp(u, 0.25, 0.95)
                toes = 400 * gait.lift * sin(pi * u) * ramp(u, 0, 0.3) * ramp(u, 1, 0.35)
            pose.step(side, z * gait.travel, lift, heel, toes)
            pose.arm(side, gait.lean - sign * 14 * cos(a), gait.lean + 8 * nod)
    return clip


def add_clips(glb):
    def period(gait):
        """The cycle in which a planted foot moves back at the gait's speed."""
        return gait.travel / (gait.speed * gait.duty)

    for name, clip, seconds, keys in (("idle", idle, 5, 100), ("walk", stride(WALK), period(WALK), 50),
                                      ("run", stride(RUN), period(RUN), 60), ("talk", talk, 3, 96)):
        poses = [Pose() for _ in range(keys)]
        for i, pose in enumerate(poses):
            clip(pose, i / keys)
        glb.loop(name, seconds, [pose.channels() for pose in poses])
