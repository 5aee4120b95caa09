"""Run one pipeline in several languages, and fail when they drift apart."""
