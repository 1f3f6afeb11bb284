import bsh.CallStack;
import bsh.Interpreter;
import bsh.NameSpace;
import bsh.Parser;
import java.io.StringReader;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/**
 * BeanShell at its fastest, for benchmark_scripts.py: the script is parsed once, the loop is in
 * Java, classes stay resolved, and the outputs are not converted.
 */
public class BeanShellTimer {
    private final Interpreter interpreter = new Interpreter();
    private final List<Object> statements = new ArrayList<>();
    private final Method eval;

    public BeanShellTimer(String script) throws Exception {
        Parser parser = new Parser(new StringReader(script + "\n;"));
        while (!parser.Line()) {
            Object statement = parser.popNode();
            if (statement != null) statements.add(statement);
        }
        eval = Class.forName("bsh.SimpleNode").getMethod("eval", CallStack.class, Interpreter.class);
        eval.setAccessible(true);
    }

    /** The processor time of this thread, in seconds, for so many rounds through the rows. */
    public double seconds(String[] ports, Object[][] rows, int rounds) throws Exception {
        long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        for (int round = 0; round < rounds; round++) {
            for (Object[] row : rows) {
                NameSpace names = new NameSpace(interpreter.getNameSpace(), "script");
                for (int i = 0; i < ports.length; i++) names.setVariable(ports[i], fresh(row[i]), false);
                CallStack stack = new CallStack(names);
                for (Object statement : statements) eval.invoke(statement, stack, interpreter);
            }
        }
        return (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start) / 1e9;
    }

    private static Object fresh(Object value) {
        if (!(value instanceof List)) return value;
        List<Object> copy = new ArrayList<>((List<?>) value);
        copy.replaceAll(BeanShellTimer::fresh);
        return copy;
    }
}
