from bench.rig.waiting import *  # noqa: F403
