"""Base classes, subscriptions and message conversion that the nodes share."""
