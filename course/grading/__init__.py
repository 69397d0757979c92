"""Grading, in one direction: intake, repair, run, judge, record, report."""
