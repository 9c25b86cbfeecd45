"""Recognition of fingerspelling."""
