"""One module for each kind of Taverna activity: its configuration, and what it becomes."""
