"""Recognition of signs from motion segments."""
