"""Follow a person live: push samples as they come, and act on episodes as they become final."""

import harken
from harken.datasets.simulation import simulate

recording = simulate().recording  # Stands in for a device that sends a message a second.
acceleration = recording.streams[0]
tracker = harken.Tracker(harken.load_model("waist"), start_s=0.0)

for second in range(int(recording.end_s)):
    update = tracker.push("acc", acceleration.between(second, second + 1))
    # Time passes even when nothing arrives, and that is how a gap is noticed.
    episodes = update.episodes + tracker.advance(second + 1).episodes
    for episode in episodes:
        print(f"at {second + 1} s: {episode.label} from {episode.start_s:.1f} s")

print(f"now: {tracker.current.label}")
