import bsh.Interpreter;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;

/** The demonstration with BeanShell evaluated for each record: java PerRecord.java INPUT OUT */
public class PerRecord {
    static Object evaluate(String script, String output, Object... inputs) throws Exception {
        Interpreter interpreter = new Interpreter();
        for (int i = 0; i < inputs.length; i += 2) interpreter.set((String) inputs[i], inputs[i + 1]);
        interpreter.eval(script);
        return interpreter.get(output);
    }

    public static void main(String[] paths) throws Exception {
        String cut = "space = line.indexOf(\" \"); word = space < 0 ? line : line.substring(0, space);";
        Path part = Files.createDirectory(Path.of(paths[1])).resolve("part-0");
        long started = System.nanoTime();
        try (PrintWriter out = new PrintWriter(part.toFile())) {
            for (String line : Files.readAllLines(Path.of(paths[0]))) {
                Object word = evaluate(cut, "word", "line", line);
                out.println(evaluate("output = a + b;", "output", "a", word, "b", "bench"));
            }
        }
        Files.writeString(Path.of(paths[1]).resolveSibling("seconds.json"), "" + (System.nanoTime() - started) / 1e9);
    }
}
