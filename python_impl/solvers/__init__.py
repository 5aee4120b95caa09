"""Estimators. Each checks its own answer, and refuses rather than return a doubtful one."""
