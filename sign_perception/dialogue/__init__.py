"""Dialogue logic that does not depend on ROS."""
