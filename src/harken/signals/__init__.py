"""Streaming signal processing whose answer does not depend on how the input is chunked."""
