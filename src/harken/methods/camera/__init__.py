"""Methods for video and depth: frames → a lens's views → windows and descents → answers."""
