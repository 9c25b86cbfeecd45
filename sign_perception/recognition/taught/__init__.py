"""Recognition of the words and letters that a user taught."""
