"""What the service is told to do."""
