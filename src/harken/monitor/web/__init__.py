"""The HTTP API, and the application that serves it with the dashboard."""
