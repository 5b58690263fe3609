"""Recordings, episodes, data sets, units, clocks and errors: the types that every stage shares."""
