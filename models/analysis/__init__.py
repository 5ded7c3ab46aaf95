"""Answers read from a finished run. No TensorFlow."""
