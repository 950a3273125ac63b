from edge.policy.settings import NEAR_MISS
from edge.policy.zones import SCREEN, Layout, is_near_border, is_within, middle, reach

__all__ = ["NEAR_MISS", "SCREEN", "Layout", "is_near_border", "is_within", "middle", "reach"]
