"""Python mode: compiles a script to a readable Python module over `ppl.runtime.java`.

BeanShell decides everything by the classes that values have at run time. The compiler follows the
script's flow with the *set* of classes that each value can have, and applies BeanShell's rule to
every combination. Where all give the same code, which is usual, that is plain Python. Where they
differ it tests the value, and where no test can tell them apart it declines the script.

What flows backwards (into a loop's head, a container or a method) is kept in `Facts`, and the
script is compiled again until those stop growing.
"""
