"""MediaPipe's CPU seconds, and its shoulders and hips, for the frames in an .npy file.

It runs in an environment of its own: python mediapipe_pose.py FRAMES.npy EVERY OUT.npz
"""

import sys
import time

import mediapipe
import numpy as np

frames, every = np.load(sys.argv[1]), int(sys.argv[2])
with mediapipe.solutions.pose.Pose() as pose:
    pose.process(frames[0])
    start_s = time.process_time()
    found = [pose.process(frame).pose_landmarks for frame in frames[::every]]
    cpu_s = time.process_time() - start_s
trunks = [
    [(each.landmark[i].x, each.landmark[i].y) if each else (np.nan,) * 2 for i in (11, 12, 23, 24)]
    for each in found
]
np.savez(sys.argv[3], cpu_s=cpu_s, trunks=trunks)
