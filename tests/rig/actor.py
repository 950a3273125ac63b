from bench.rig.actor import *  # noqa: F403
