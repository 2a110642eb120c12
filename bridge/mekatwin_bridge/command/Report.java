package mekatwin.command;

import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.util.regex.Pattern;

/** Corrects the text of MEKA's results: it names the real classifier, and has no log loss of votes. */
final class Report {
    private static final Pattern LOG_LOSS = Pattern.compile("(?m)^(Log Loss \\(lim\\. [LD]\\) +).*$");

    /** `folder` is the command's -x-out-dir, or empty. */
    static void correct(CheckedClassifier checked, String folder) {
        PrintStream console = System.out;
        System.setOut(new PrintStream(console, true) {
            @Override
            public void print(String text) {
                console.print(text);
            }

            @Override
            public void println(Object value) {
                console.println(value);
            }

            @Override
            public void println(String text) {
                String given = String.valueOf(text);
                console.println(corrected(given, checked));
                if (checked.hasVotes() && LOG_LOSS.matcher(given).find()) {
                    Failures.note("The log loss is NaN: some scores are outside 0 to 1, and MEKA counts those as perfect.");
                }
            }
        });
        if (!folder.isEmpty()) {
            // MEKA's evaluation never returns: it ends with System.exit.
            Runtime.getRuntime().addShutdownHook(new Thread(() -> correctFiles(new File(folder), checked)));
        }
    }

    private static void correctFiles(File folder, CheckedClassifier checked) {
        try {
            for (File file : folder.listFiles((unused, name) -> name.matches("results-(cv|\\d+)\\.txt"))) {
                String text = new String(Files.readAllBytes(file.toPath()), Charset.defaultCharset());
                if (text.contains(checked.getClass().getName())) {
                    Files.writeString(file.toPath(), corrected(text, checked), Charset.defaultCharset());
                }
            }
        } catch (IOException failure) {
            Failures.end(failure);
        }
    }

    private static String corrected(String text, CheckedClassifier checked) {
        String named = text.replace(checked.getClass().getName(), checked.modelClass());
        return checked.hasVotes() ? LOG_LOSS.matcher(named).replaceAll("$1NaN") : named;
    }
}
