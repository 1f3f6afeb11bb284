from tools.authoring import constant, nested, script, tool, workflow

# Markup, an entity, and what Graphviz and Jinja would expand.
ODD = '</text><img src=x onerror=alert(1)>"&amp;\\N'
SCRIPT = 'o = a + "</pre></script><script>alert(2)</script>{{ 1 }}";'

ODD_NAMES = workflow(
    ODD,
    "x:1",
    [f"x -> {ODD[7:]}.a", f"{ODD[7:]}.o -> N.a", "N.o, N.o => <b>\\G"],
    [("K", "N")],
    K=constant("]]>\n\\"),
    N=nested(workflow("inner", "a", ["a -> P.a", "P.o -> o"], P=script("o = a;", "a", "o"))),
    **{ODD[7:]: script(SCRIPT, "a", "o")},
)
LENGTHS = workflow(
    "lengths",
    "names:1",
    ["names -> Measure.name", "Measure.size -> sizes", "names -> Look.n", "Look.STDOUT -> seen"],
    Measure=script('size = "" + name.substring(2).length();', "name", "size"),
    Look=tool("test %%n%% != x || { echo '<i>absent</i>' >&2; exit 2; }", "n"),
)
NAMES = {"names": ["alpha", "x", "gamma-ray"]}
