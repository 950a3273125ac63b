"""Print the gaze that PsychoPy's own Gazepoint plugin records. Run it with PsychoPy's Python."""

import sys
import time

from psychopy.iohub import launchHubServer

settings = {"name": "tracker", "network_settings": {"ip_address": "127.0.0.1", "port": int(sys.argv[1])}}
hub = launchHubServer(
    **{"eyetracker.hw.gazepoint.gp3.EyeTracker": settings, "Display": {"reporting_unit_type": "norm"}}
)
try:
    tracker, samples = hub.devices.tracker, []
    tracker.setRecordingState(True)
    while len(samples) < 20:
        time.sleep(0.1)
        samples += [event for event in tracker.getEvents() if hasattr(event, "left_gaze_x")]
    print(
        "gaze",
        *tracker.getLastGazePosition(),
        samples[-1].left_gaze_x,
        samples[-1].right_gaze_y,
        samples[-1].status,
    )
finally:
    hub.quit()
