"""One table a Java package, in a module named after it: `java_util` for java.util."""
