"""Recognition methods, the model that holds one, and its file."""
