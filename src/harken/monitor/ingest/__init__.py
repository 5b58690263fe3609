"""From messages and cameras to readings on the service's clock."""
