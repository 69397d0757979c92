"""Timings and simulations behind docs/benchmarks.md. None of them is a test."""
