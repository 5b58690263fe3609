"""Features of body-worn accelerometers and gyroscopes."""
