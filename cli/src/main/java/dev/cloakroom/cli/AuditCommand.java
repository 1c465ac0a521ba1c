package dev.cloakroom.cli;

import dev.cloakroom.client.AdminClient;
import dev.cloakroom.protocol.AuditPage;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "audit",
        footer = {"  cloakroom audit --since 7d", "  cloakroom audit --actor alice --json"},
        description = "Lists who did what, and from where, oldest first.")
final class AuditCommand implements Callable<Integer> {
    private static final Pattern AGE = Pattern.compile("(\\d{1,4}) ?([smhd])");

    @Mixin
    private NodeOptions node = new NodeOptions();

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description =
                    "An age such as 12h or 7d, a day in UTC such as 2027-01-31, or a time such as 2027-01-31T09:00:00+01:00.")
    private @Nullable String since;

    @Option(names = "--actor", paramLabel = "NAME", description = "Only what this token or person did.")
    private @Nullable String actor;

    @Override
    public Integer call() throws IOException {
        Instant start = since == null ? Instant.EPOCH : parseTime(since.strip());
        AdminClient admin = node.connect().admin();
        String after = null;
        do {
            AuditPage page = admin.audit(start, actor, after);
            if (after == null && page.items().isEmpty()) {
                Terminal.error("No audit event matches.");
            }
            page.items().forEach(event -> node.print(event, found -> Terminal.print(found.toString())));
            after = page.next();
        } while (after != null && Terminal.isOutputWritable());
        return Main.EXIT_OK;
    }

    private static Instant parseTime(String text) {
        Matcher age = AGE.matcher(text);
        try {
            if (age.matches()) {
                return Instant.now()
                        .minus(Duration.parse((age.group(2).equals("d") ? "P" : "PT") + age.group(1) + age.group(2)));
            }
            return text.contains("T")
                    ? OffsetDateTime.parse(text).toInstant()
                    : LocalDate.parse(text).atStartOfDay(ZoneOffset.UTC).toInstant();
        } catch (DateTimeException e) {
            throw new CommandException(
                    Main.EXIT_USAGE,
                    "--since must be an age such as 7d, a day such as 2027-01-31, or a time with an offset such as 2027-01-31T09:00:00Z.");
        }
    }
}
