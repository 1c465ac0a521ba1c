package dev.cloakroom.contracts;

import dev.cloakroom.spi.step.StepOutput;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link StepOutput} in memory. */
public class TestStepOutput implements StepOutput {
    private final List<Result> ended = new ArrayList<>();
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final Map<String, String> properties = new TreeMap<>();
    private boolean isStarted;
    private @Nullable String name;
    private @Nullable String contentType;

    /** One result, with only the attributes that the step has set. */
    @SuppressWarnings("ArrayRecordComponent") // Tests compare the array's content.
    public record Result(
            @Nullable String name, @Nullable String contentType, Map<String, String> properties, byte[] bytes) {}

    /** Returns all results, in order. For a step that only checks, there is one, which has no bytes. */
    public List<Result> results() {
        return isStarted || ended.isEmpty()
                ? Stream.concat(ended.stream(), Stream.of(current())).toList()
                : List.copyOf(ended);
    }

    /** Returns the bytes of the first result. */
    public byte[] result() {
        return results().get(0).bytes();
    }

    /** Returns empty if the step has not changed the first result's content type. */
    public Optional<String> contentType() {
        return Optional.ofNullable(results().get(0).contentType());
    }

    @Override
    public OutputStream bytes() {
        isStarted = true;
        return bytes;
    }

    @Override
    public void nextResult() {
        if (isStarted) {
            ended.add(current());
        }
        isStarted = false;
        bytes.reset();
        properties.clear();
        name = null;
        contentType = null;
    }

    @Override
    public void requireRoomFor(long size) {}

    @Override
    public void setName(String name) {
        this.name = name;
    }

    @Override
    public void setContentType(String contentType) {
        this.contentType = contentType;
    }

    @Override
    public void setProperty(String key, @Nullable String value) {
        properties.compute(key, (same, earlier) -> value);
    }

    private Result current() {
        return new Result(name, contentType, Map.copyOf(properties), bytes.toByteArray());
    }
}
