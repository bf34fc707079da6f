"""Rebuilds the assets: blender -b --factory-startup --python-exit-code 1 -P build.py [-- village cast ...]"""

import importlib
import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parent))

JOBS = ["village", "ruins", "cast", "vehicles", "lantern", "coaster", "sky"]

for job in sys.argv[sys.argv.index("--") + 1:] if "--" in sys.argv else JOBS:
    importlib.import_module(job).build()
