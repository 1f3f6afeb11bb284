"""The BeanShell compiler. It may decline a script; it never gives another value."""
