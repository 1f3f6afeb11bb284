"""Check, translate and run Taverna workflows."""
