"""What cameras see: people, their body points and silhouettes, and features of their movement."""

from harken.data.extras import require_extra

require_extra("vision", "cv2")
