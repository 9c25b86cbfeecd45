"""Importers that convert recordings in other layouts to the takes of a dataset."""
