"""Fills the days before the recorded ones from AWS's archive."""
