"""The web server of the visitor's page and the operator's page. It does not depend on ROS."""
