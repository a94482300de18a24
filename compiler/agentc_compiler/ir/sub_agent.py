"""A run of another agent."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SubAgent:
    can_pause: bool
