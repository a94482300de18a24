"""Reads nodes into groups of keys, and says what is wrong with those that do not fit."""
