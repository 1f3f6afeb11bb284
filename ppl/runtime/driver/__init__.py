"""The run driver: binds inputs, hands stages to an engine, and publishes the outputs."""
