"""Write the pictures that the VM's camera plays, and where their pupils are."""

import json
import sys
from pathlib import Path

import cv2
from usb import TARGETS, name_of

from edge.demo.face import Pose, facing, render, with_noise

folder = Path(sys.argv[1])
(folder / "frames").mkdir(parents=True)
pupils = []
for number, step in enumerate((0, 1, 2, 3, 2, 1)):
    picture = render(Pose(x=0.47 + 0.02 * step, scale=0.8, roll_deg=2 * step), (1280, 960))
    cv2.imwrite(str(folder / f"frames/{number}.jpg"), cv2.cvtColor(picture.image, cv2.COLOR_GRAY2BGR))
    pupils.append({"left": picture.left, "right": picture.right})
(folder / "pupils.json").write_text(json.dumps(pupils))

# A folder for each look, and one for shut eyes. Only the sensor's noise differs within one.
poses = {name_of(target): {"look": facing(target)} for target in TARGETS} | {"shut": {"closed": True}}
for name, fields in poses.items():
    (folder / "poses" / name).mkdir(parents=True)
    image = render(Pose(scale=1.5, y=0.62, **fields)).image
    for number in range(4):
        cv2.imwrite(str(folder / f"poses/{name}/{number}.bmp"), with_noise(image, number))

# What the V4L2 camera is fed, as raw BGR.
picture = render(Pose(scale=0.8), (1280, 720))
with (folder / "webcam.bgr").open("wb") as file:
    for number in range(7):
        file.write(cv2.cvtColor(with_noise(picture.image, number), cv2.COLOR_GRAY2BGR).tobytes())
(folder / "webcam.json").write_text(json.dumps({"left": picture.left, "right": picture.right}))
