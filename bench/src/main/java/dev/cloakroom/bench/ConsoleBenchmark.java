package dev.cloakroom.bench;

import static java.util.Objects.requireNonNull;

import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import java.nio.file.Path;
import java.util.Map;

/**
 * Measures how long the console's views take to open in Chromium without a cache, with an empty catalog and with a
 * million messages.
 */
public final class ConsoleBenchmark {
    private static final int ROUNDS = 9;

    /**
     * Inserts a million messages from the last day directly into the catalog, because uploading them would take an
     * hour.
     */
    private static final String FILL = """
            CREATE TEMPORARY TABLE filler AS
            SELECT n, CAST(lpad(to_hex(n), 32, '0') AS uuid) AS id, now() - (1000000 - n) * INTERVAL '86 milliseconds' AS at,
                   CASE WHEN n > 999000 THEN 'pending' WHEN n > 995000 THEN 'suspended' ELSE 'delivered' END AS state
            FROM generate_series(1, 1000000) n;
            INSERT INTO cloakroom.message (id, inbox, name, size, crc32c, content_type, properties, batch, received_at, keep_millis, emptied_at)
            SELECT id, 'default', 'order-' || n || '.xml', 4096, '00000000', 'text/xml', '{}', id, at, 0, CASE WHEN state = 'delivered' THEN at END
            FROM filler;
            INSERT INTO cloakroom.delivery (id, message, inbox, outlet, state, created_at, changed_at, error_code, error_category, error_description)
            SELECT id, id, 'default', 'out', state, at, at, e.*
            FROM filler LEFT JOIN (VALUES ('file-exists', 'transient', 'The name is taken.'), ('bad-data', 'permanent', 'It is too long.')) e
            ON state = 'suspended' AND (n % 4 = 0) = (column1 = 'bad-data');
            INSERT INTO cloakroom.payload (id, store, state, size) SELECT id, 'disk', 'staged', 4096 FROM filler WHERE state <> 'delivered';
            INSERT INTO cloakroom.flow
            SELECT date_trunc('minute', at), is_in, CASE WHEN is_in THEN 'default' ELSE 'out' END, count(*), 4096 * count(*)
            FROM filler, (VALUES (TRUE), (FALSE)) way (is_in) GROUP BY 1, 2""";

    /** Reads the page's clock in the first frame after the element has appeared. */
    private static final String STOPWATCH = """
            window.shown = new Promise(resolve => new MutationObserver(() =>
                document.querySelector('%s') && requestAnimationFrame(() => resolve(performance.now())))
              .observe(document, { childList: true, subtree: true }))""";

    private ConsoleBenchmark() {}

    /** The argument is a folder with 3 GiB free. Run this from the root of the repository. */
    public static void main(String[] arguments) throws Exception {
        Path home = BenchSupport.createWorkFolder(arguments, "3 GiB");
        try (BenchNode node = BenchNode.start(home, "");
                Playwright playwright = Playwright.create(
                        new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")))) {
            Page page = playwright
                    .chromium()
                    .launch(new BrowserType.LaunchOptions()
                            .setExecutablePath(Path.of(BenchSupport.run("sh", "-c", "command -v chromium"))))
                    .newPage();
            System.out.println("| view | opens in |\n| --- | --- |");
            measure("the overview of an empty catalog", page, node, "", ".flow");
            Psql psql = new Psql(home);
            psql.run(FILL);
            psql.run("VACUUM ANALYZE");
            psql.run("CHECKPOINT");
            measure("the overview", page, node, "", ".group");
            measure("the newest messages", page, node, "messages", "tbody");
            measure(
                    "those that are suspended",
                    page,
                    node,
                    "messages?state=suspended&outlet=out&code=bad-data",
                    "tbody");
            measure("the one whose name has a given part", page, node, "messages?nameContains=r-77.", "tbody");
        } finally {
            BenchSupport.run("rm", "-r", home.toString());
        }
    }

    private static void measure(String title, Page page, BenchNode node, String view, String element) throws Exception {
        page.addInitScript("if (location.hash === '#/" + view + "') " + STOPWATCH.formatted(element));
        InterleavedRun run = new InterleavedRun()
                .add(title, () -> {
                    page.navigate(node.url() + "/healthz");
                    // Wait until the browser is idle.
                    Thread.sleep(300);
                    page.navigate(node.url() + "/#/" + view);
                    return ((Number) requireNonNull(page.evaluate("window.shown"))).doubleValue();
                })
                .run(5, ROUNDS);
        System.out.println("| " + title + " | " + run.resultOf(title).summary("%.0f", "ms") + " |");
    }
}
