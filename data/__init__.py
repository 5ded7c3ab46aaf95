"""Reading files, the known data sets and the store of runs. No Dash and no TensorFlow."""
