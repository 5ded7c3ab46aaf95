"""Everything between a file and a stored data set. No Dash and no TensorFlow."""
