"""Draws 3-D heads whose gaze, pose, lids and occlusion are known exactly.

Lengths are millimetres in the head's own axes: x toward the image's right, y up, z out of the face.
Light is linear, with 1 for white. Eye 0 is the person's right.
"""
