"""Runs that go on in the background.

A run is a chain of segments: the first starts it, and each further one carries on after a pause. So a waiting run holds
no task and no worker, and of two decisions on one pause only one can add the next segment.
"""
