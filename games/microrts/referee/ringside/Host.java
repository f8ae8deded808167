package ringside;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.eclipsesource.json.Json;
import com.eclipsesource.json.JsonObject;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;

/** The referee's lines to and from Ringside. */
final class Host {
    private final BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    private final PrintStream out =
        new PrintStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16), false, UTF_8);

    JsonObject read() throws IOException {
        return Json.parse(in.readLine()).asObject();
    }

    /** It goes out with the next `ask` or `flush`. */
    void tell(JsonObject message) {
        out.println(message);
    }

    JsonObject ask(JsonObject message) throws IOException {
        tell(message);
        flush();
        return read();
    }

    void flush() {
        out.flush();
    }
}
