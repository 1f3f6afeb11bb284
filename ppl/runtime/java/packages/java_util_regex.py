"""java.util.regex."""

from ppl.runtime.java.regex import Pattern, PatternSyntaxError, methods, scanner
from ppl.runtime.java.regex.matcher import Matcher
from ppl.runtime.java.table import Member, define

_FLAGS = (
    "UNIX_LINES",
    "CASE_INSENSITIVE",
    "COMMENTS",
    "MULTILINE",
    "LITERAL",
    "DOTALL",
    "UNICODE_CASE",
)

define(
    "java.util.regex.PatternSyntaxException", PatternSyntaxError, extends="IllegalArgumentException"
)
define(
    "java.util.regex.Pattern",
    Pattern,
    members={
        **{f"static int {flag}": str(getattr(scanner, flag)) for flag in _FLAGS},
        "static Pattern compile(String)": Member(
            methods.compile_with_flags, accepts=methods.accepts_groups
        ),
        "static Pattern compile(String, int)": Member(
            methods.compile_with_flags, accepts=methods.accepts_groups
        ),
        "static boolean matches(String, CharSequence)": Member(
            methods.pattern_matches, accepts=methods.accepts
        ),
        "static String quote(String)": methods.quote,
        "Matcher matcher(CharSequence)": Matcher,
        "String pattern()": "{0}.source",
        "String[] split(CharSequence)": "{0}.split(str({1}))",
        "String[] split(CharSequence, int)": "{0}.split(str({1}), {2})",
    },
)
define(
    "java.util.regex.Matcher",
    Matcher,
    members={
        "static String quoteReplacement(String)": methods.quote_replacement,
        "boolean matches()": Matcher.matches,
        "boolean lookingAt()": Matcher.looking_at,
        "boolean find()": Matcher.find,
        "boolean find(int)": Matcher.find_from,
        "String group()": Matcher.group,
        "String? group(int)": Matcher.group,
        "String? group(String)": Matcher.group,
        "int groupCount()": "{0}.pattern.tree.groups",
        **{
            f"int {name}({which})": getattr(Matcher, name)
            for name in ("start", "end")
            for which in ("", "int", "String")
        },
        "This reset()": Matcher.reset,
        "This reset(CharSequence)": Matcher.reset,
        "Pattern pattern()": "{0}.pattern",
        "String replaceAll(String)": Matcher.replace_all,
        "String replaceFirst(String)": Matcher.replace_first,
        "This appendReplacement(StringBuffer, String)": Matcher.append_replacement,
        "This appendReplacement(StringBuilder, String)": Matcher.append_replacement,
        "StringBuffer appendTail(StringBuffer)": Matcher.append_tail,
        "StringBuilder appendTail(StringBuilder)": Matcher.append_tail,
    },
)
