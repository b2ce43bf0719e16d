"""MediaPipe's BlazeFace and face mesh. It needs numpy 1, so it runs in an environment of its own.

For each line `NAME CLIP.npy` on standard input, it plays the clip and prints a line of JSON.
"""

import json
import sys

import numpy as np
from mediapipe.python.solutions import face_detection, face_mesh
from pacing import paced

blaze, mesh = face_detection.FaceDetection(model_selection=0), face_mesh.FaceMesh(max_num_faces=1)
PEERS = {
    "BlazeFace": lambda rgb, _: len(blaze.process(rgb).detections or ()),
    "Face mesh": lambda rgb, _: len(mesh.process(rgb).multi_face_landmarks or ()),
}

for line in sys.stdin:
    name, _, file = line.strip().rpartition(" ")
    clip = np.load(file, mmap_mode="r")
    print(json.dumps(paced(PEERS[name], lambda bgr: bgr[..., ::-1].copy(), clip, 0)), flush=True)
