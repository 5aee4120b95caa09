"""A corpus of leaky pipelines, their clean twins, and clean but awkward ones, for measuring `audit`."""
