"""Turns outcomes into verdicts, and verdicts into words."""
