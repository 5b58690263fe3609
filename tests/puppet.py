"""A drawn puppet before a depth camera, and writing frames to files."""

from dataclasses import replace
from fractions import Fraction

import av
import cv2
import numpy as np

from harken.data.dataset import LabelledRecording
from harken.data.episodes import Episode, Episodes
from harken.data.footage import Footage, Frames
from harken.data.recording import Recording
from harken.data.units import Kind

ACTIONS = ("wave", "squat", "fall", "stand")
FPS, ACTION_S, AWAY_MM = 15, 3, 2800
#: At the puppet's distance.
PX_PER_M = 1.15 * 240 / (AWAY_MM / 1000)


def joints(action, phase, tall_m=1.7):
    """In pixels, for a phase from 0 to 1."""
    dip = 0.5 * np.sin(np.pi * phase) ** 4 if action == "squat" else 0
    hand = (0.5 + 0.12 * np.sin(phase * 19), 1.7) if action == "wave" else (0.22, 0.8 - dip)
    elbow = (0.45, 1.38) if action == "wave" else (0.22, 1.1 - dip)
    metres = {
        "head": (0, 1.59 - dip),
        "neck": (0, 1.35 - dip),
        "hips": (0, 0.9 - dip),
        "left_shoulder": (0.16, 1.35 - dip),
        "left_elbow": elbow,
        "left_hand": hand,
        "right_hand": (-0.22, 0.8 - dip),
        "right_shoulder": (-0.16, 1.35 - dip),
        "left_foot": (0.12, 0.04),
        "right_foot": (-0.12, 0.04),
    }
    angle = np.pi / 2 * np.clip((phase - 0.3) / 0.25, 0, 1) ** 2 * (action == "fall")
    turn = np.array([[np.cos(angle), np.sin(angle)], [np.sin(angle), -np.cos(angle)]])
    return {k: turn @ v * PX_PER_M * tall_m / 1.7 + (120, 212) for k, v in metres.items()}


def depth_frame(action, phase, tall_m=1.7, wall_mm=0):
    at = {
        k: tuple(np.rint(v).astype(int).tolist()) for k, v in joints(action, phase, tall_m).items()
    }
    frame = np.full((240, 320), wall_mm, np.uint16)
    limbs = [("neck", "head", 9), ("right_shoulder", "right_hand", 8), ("neck", "hips", 24)]
    limbs += [("hips", "left_foot", 13), ("hips", "right_foot", 13)]
    limbs += [("left_shoulder", "left_elbow", 8), ("left_elbow", "left_hand", 8)]
    for start, end, width in [*limbs, ("left_shoulder", "right_shoulder", 10)]:
        cv2.line(frame, at[start], at[end], AWAY_MM, width)
    return cv2.circle(frame, at["head"], 10, AWAY_MM, cv2.FILLED)


def acted(actions, seed, fps=FPS):
    """Each action takes 3 s."""
    tall_m = np.random.default_rng(seed).uniform(1.55, 1.8)
    time_s = np.arange(len(actions) * ACTION_S * fps) / fps
    frames = [
        depth_frame(actions[int(s // ACTION_S)], s % ACTION_S / ACTION_S, tall_m) for s in time_s
    ]
    episodes = [
        Episode(n * ACTION_S + 0.9, n * ACTION_S + 1.7, "fall")
        if action == "fall"
        else Episode(n * ACTION_S, (n + 1) * ACTION_S, action)
        for n, action in enumerate(actions)
    ]
    footage = Footage(Kind.DEPTH, Frames(time_s, frames), (320, 240))
    recording = Recording(f"{'-'.join(actions)}{seed}", (footage,))
    return LabelledRecording(recording, f"p{seed}", Episodes(episodes))


def coloured(recording):
    """The same as a colour camera would show it."""
    (footage,) = recording.streams
    palette = np.array([(40, 60, 80), (220, 180, 90)], np.uint8)
    frames = Frames(footage.store.time_s, [palette[np.sign(d)] for d in footage.store.images])
    return replace(recording, streams=(Footage(Kind.VIDEO, frames, footage.size),))


def write_video(path, frames, time_s=None, *, codec=None, rotation=0, **options):
    """16-bit frames need a .mkv. Without times, there are 30 frames a second."""
    deep, tick = frames[0].ndim == 2, Fraction(1, 30 if time_s is None else 1000)
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream(codec or ("ffv1" if deep else "h264"), 30)
        encoder = stream.codec_context
        encoder.height, encoder.width = frames[0].shape[:2]
        encoder.pix_fmt, encoder.time_base = "gray16le" if deep else "yuv420p", tick
        encoder.gop_size, encoder.bit_rate = 15, 2_000_000
        if rotation:
            stream.set_display_rotation(rotation)
        for number, pixels in enumerate(frames):
            form = "gray16le" if deep else "rgb24"
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), format=form)
            frame.pts = number if time_s is None else round(1000 * time_s[number])
            frame.time_base = tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
