"""Handoffs may form circles, so each agent is checked alone first, and then linked to those that it can reach."""
