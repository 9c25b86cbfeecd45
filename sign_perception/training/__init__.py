"""Keras models and their training. The only part that imports TensorFlow."""
