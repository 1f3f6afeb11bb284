"""JVM mode: real BeanShell in an embedded Java, for the scripts that are not compiled."""
