"""What every model is built from: configs, tensors, top-k, factors and attributes."""
