from bench.rig.daemon import *  # noqa: F403
