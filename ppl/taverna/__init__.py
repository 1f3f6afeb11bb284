"""Reads Taverna workflows, checks them, and lowers them onto a plan."""
