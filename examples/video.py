"""Track the pupils in a video with the library, and print them as CSV.

python examples/video.py VIDEO
"""

import sys

import cv2

from edge import Tracker

video = cv2.VideoCapture(sys.argv[1])
if not video.isOpened():
    sys.exit(f"cannot read {sys.argv[1]}")
tracker = Tracker()
print("time_s,left_x,left_y,right_x,right_y")
while (frame := video.read()[1]) is not None:
    sample = tracker.process(frame, video.get(cv2.CAP_PROP_POS_MSEC) / 1000)
    eyes = (f"{eye.x:.2f},{eye.y:.2f}" if eye else "," for eye in (sample.left, sample.right))
    print(f"{sample.time_s:.3f}", *eyes, sep=",")
