"""A simulated home, for `harken demo --live`."""
