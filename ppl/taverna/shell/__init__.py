"""Works out what the shell will do with each tag of a command, without running anything.

`scanner` finds how each tag is quoted, `evaluation` finds the tags that something reads as code,
and `template` turns both into the runtime's `Command`. `hazards` adds warnings.
"""
