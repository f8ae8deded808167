package ringside;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** JSON arrays, one a line, on the real standard output. The security manager keeps robots away from it. */
final class Reports {
    private static final byte[] OUT_OF_MEMORY = "[\"memory\"]\n".getBytes(StandardCharsets.UTF_8);
    private static final int BUFFER = 32_768;
    private static final long FLUSH_NANOS = 1_000_000_000L;

    private final OutputStream out = new FileOutputStream(FileDescriptor.out);
    private final PrintStream errors = System.err;
    private final Runtime runtime = Runtime.getRuntime();
    private final StringBuilder unsent = new StringBuilder();
    private long flushed = System.nanoTime();

    /** Strings are quoted, and anything else is written as it prints. Robots' threads call this too. */
    synchronized void send(String kind, Object... values) {
        unsent.append("[\"").append(kind).append('"');
        for (Object value : values) {
            unsent.append(',');
            if (value instanceof String) {
                quote((String) value);
            } else {
                unsent.append(value);
            }
        }
        unsent.append("]\n");
    }

    private void quote(String text) {
        unsent.append('"');
        for (char letter : text.toCharArray()) {
            if (letter < ' ' || letter == '"' || letter == '\\') {
                unsent.append("\\u00").append(letter / 16).append(Character.forDigit(letter % 16, 16));
            } else {
                unsent.append(letter);
            }
        }
        unsent.append('"');
    }

    synchronized void flushIfDue() {
        if (unsent.length() > BUFFER || System.nanoTime() - flushed > FLUSH_NANOS) {
            flush();
        }
    }

    synchronized void flush() {
        try {
            out.write(unsent.toString().getBytes(StandardCharsets.UTF_8));
        } catch (IOException error) {
            runtime.halt(1);
        }
        unsent.setLength(0);
        flushed = System.nanoTime();
    }

    /** Ends the JVM without a result. */
    void abandon(Throwable error) {
        try {
            if (error instanceof OutOfMemoryError) {
                out.write(OUT_OF_MEMORY);
            } else {
                error.printStackTrace(errors);
            }
        } catch (IOException gone) {
            error.addSuppressed(gone);
        } finally {
            runtime.halt(1);
        }
    }
}
