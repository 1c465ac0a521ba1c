package dev.cloakroom.client;

import java.util.Map;

/** Narrows a retry or a termination. A selection never changes: each method makes another. */
public final class Selection {
    private final Map<String, String> parameters;

    private Selection(Map<String, String> parameters) {
        this.parameters = parameters;
    }

    public static Selection all() {
        return new Selection(Map.of());
    }

    /** Only the deliveries to this outlet. */
    public Selection outlet(String outlet) {
        return new Selection(Transport.with(parameters, "outlet", outlet));
    }

    /** Only the deliveries whose latest error has this code. */
    public Selection code(String code) {
        return new Selection(Transport.with(parameters, "code", code));
    }

    /** Changes nothing, and answers as if it had. A single message is returned as it stands. */
    public Selection dryRun() {
        return new Selection(Transport.with(parameters, "dryRun", "true"));
    }

    /**
     * Makes a termination fail with {@code stale-confirmation} unless its effect is still that of a preview.
     *
     * @param confirmation the code from the preview of the same selection
     */
    public Selection confirm(String confirmation) {
        return new Selection(Transport.with(parameters, "confirm", confirmation));
    }

    /** As the end of a URL. */
    @Override
    public String toString() {
        return Transport.query(parameters);
    }
}
