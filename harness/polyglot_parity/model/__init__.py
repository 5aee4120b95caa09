"""Frozen records that every other layer shares. Nothing here imports pyarrow or numpy."""
