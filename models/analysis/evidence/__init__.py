"""The stored results of the studies and the back-test, as tables."""
