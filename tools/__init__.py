"""Benchmarks and checks for developers."""
