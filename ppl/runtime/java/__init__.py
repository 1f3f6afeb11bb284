"""The part of the Java library that compiled scripts use.

The modules here are plain Python. The tables in `packages` give them their Java names and
signatures, and only the compiler reads those. `table` explains how to add a class or a method.
"""
