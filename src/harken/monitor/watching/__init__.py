"""From a home's readings to episodes and alerts."""
