"""Scoring `explain` and `explore` on the layer's faults.

All but `commands` needs only Python's standard library, so that it runs on a bare machine.
"""
