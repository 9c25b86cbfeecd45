"""Model directories, their description files, and taught examples on disk."""
