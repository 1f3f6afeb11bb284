"""What a pipeline's operations do to its records while it runs."""
