from bench.rig.broker import *  # noqa: F403
