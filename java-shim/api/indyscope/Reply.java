package indyscope;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads what the agent's {@code java_api} module writes: longs, and sequences after their length. */
final class Reply {
    private final ByteBuffer buffer;

    Reply(byte[] bytes) {
        buffer = ByteBuffer.wrap(bytes);
    }

    long readNumber() {
        return buffer.getLong();
    }

    byte[] readBytes() {
        byte[] bytes = new byte[(int) readNumber()];
        buffer.get(bytes);
        return bytes;
    }

    String readText() {
        return new String(readBytes(), StandardCharsets.UTF_8);
    }

    List<String> readTexts() {
        List<String> texts = new ArrayList<>();
        for (long remaining = readNumber(); remaining > 0; remaining--) {
            texts.add(readText());
        }
        return List.copyOf(texts);
    }

    Map<String, Long> readCounts() {
        Map<String, Long> counts = new LinkedHashMap<>();
        for (long remaining = readNumber(); remaining > 0; remaining--) {
            String name = readText();
            // Classes of different loaders may share a name.
            counts.put(name, counts.getOrDefault(name, 0L) + readNumber());
        }
        return Collections.unmodifiableMap(counts);
    }
}
