"""The part of the Java library that compiled scripts use."""
