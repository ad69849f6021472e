"""Fault injection: an index under kills, full disks, damage and concurrent use."""
