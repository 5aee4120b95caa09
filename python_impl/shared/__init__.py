"""What the pipelines share: reading, encoding, folds, metrics and writing."""
