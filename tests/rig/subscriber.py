from bench.rig.subscriber import *  # noqa: F403
