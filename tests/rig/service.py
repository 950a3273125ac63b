from bench.rig.service import *  # noqa: F403
