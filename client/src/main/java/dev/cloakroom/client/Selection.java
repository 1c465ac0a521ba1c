package dev.cloakroom.client;

import java.util.Map;

/**
 * Selects the deliveries that a retry, a redirect or a termination applies to. A selection is immutable: each method returns a
 * modified copy.
 */
public final class Selection {
    private final Map<String, String> parameters;

    private Selection(Map<String, String> parameters) {
        this.parameters = parameters;
    }

    /** Returns a selection without restrictions. */
    public static Selection all() {
        return new Selection(Map.of());
    }

    /** Selects only the deliveries to this outlet. */
    public Selection outlet(String outlet) {
        return new Selection(Transport.with(parameters, "outlet", outlet));
    }

    /** Selects only the deliveries whose latest error has this code. */
    public Selection code(String code) {
        return new Selection(Transport.with(parameters, "code", code));
    }

    /**
     * Makes the operation a dry run, which changes nothing. A bulk operation returns the totals that it would affect.
     * An operation on one message returns that message unchanged.
     */
    public Selection dryRun() {
        return new Selection(Transport.with(parameters, "dryRun", "true"));
    }

    /**
     * Makes a termination fail with {@code stale-confirmation} if its effect has changed since the preview.
     *
     * @param confirmation the code from a preview of the same selection
     */
    public Selection confirm(String confirmation) {
        return new Selection(Transport.with(parameters, "confirm", confirmation));
    }

    Selection to(String outlet) {
        return new Selection(Transport.with(parameters, "to", outlet));
    }

    /** Returns the URL query string, including the {@code ?}, or an empty string if nothing is set. */
    @Override
    public String toString() {
        return Transport.query(parameters);
    }
}
