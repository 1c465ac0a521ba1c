package dev.cloakroom.e2e;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.cloakroom.e2e.Chromium.button;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import dev.cloakroom.client.Selection;
import dev.cloakroom.protocol.Message;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The store is nearly full, and thousands of deliveries are suspended for two reasons. An operator fixes this in the
 * console with three clicks.
 */
@Tag("long")
class WhenAnOperatorFixesAnOutageIT {
    @Test
    void anOperatorSeesAndFixes4000SuspendedDeliveries() throws Exception {
        diagnoseAndFix(3_700, 300, 4_096);
    }

    @Test
    void anOperatorSeesAndFixes400SuspendedDeliveries() throws Exception {
        diagnoseAndFix(370, 30, 40_960);
    }

    private static void diagnoseAndFix(int atArchive, int atPartner, int size) throws Exception {
        String many = String.format(Locale.ROOT, "%,d", atArchive);
        String all = String.format(Locale.ROOT, "%,d", atArchive + atPartner);
        try (NodeProcess node = new NodeProcess("");
                LocalHttpReceiver partner = new LocalHttpReceiver(node.home.resolve("partner"));
                Chromium chromium = new Chromium()) {
            partner.status = 410;
            node.environment.put("JAVA_OPTS", "-Xmx128m -Dcloakroom.log=INFO");
            node.configure("""
                    node: frankfurt-1
                    stores: { staging: { type: folder, path: staging, quota: 17MiB } }
                    inboxes: { invoices: {}, orders: {} }
                    outlets:
                      archive: { type: folder, path: archive, filter: "inbox = 'invoices'", retry: { attempts: 1 } }
                      partner: { type: http, url: "%s/{name}", filter: "inbox = 'orders'" }
                    """.formatted(partner.url()));
            node.start();
            Path archive = node.home.resolve("archive");
            Files.move(archive, node.home.resolve("unmounted"));
            List<String> invoices = upload(node, "invoices", "invoice-%05d.pdf", atArchive, size);
            upload(node, "orders", "order-%05d.xml", atPartner, size);

            Page page = chromium.open(node, "/");
            assertThat(page.locator("h1"))
                    .hasText("Store staging is 91% full. " + all
                            + " deliveries are suspended, for 2 reasons. Outlet archive is down.");
            assertThat(page.locator(".group")).containsText(new String[] {many, Integer.toString(atPartner)});
            assertThat(page.locator(".group")).containsText(new String[] {"is missing. Mount it", "answered 410"});
            assertThat(page.locator(".group").first()).containsText(invoices.get(atArchive - 1));
            assertThat(page.locator(".holders li"))
                    .containsText(new String[] {many + " suspended at archive", atPartner + " suspended at partner"});
            assertThat(page.locator("figcaption").last()).containsText(all + " in");
            Chromium.checkLayout(page, "overview-stuck");
            assertThat(node.log().lines().filter(line -> line.matches(".*WARN +FailureLogger.*")))
                    .as("each cause fails once, and suspends once")
                    .hasSize(4);

            Files.move(node.home.resolve("unmounted"), archive);
            button(page, "Retry all at archive").click();
            button(page, "Terminate all at partner").click();
            Locator question = page.locator("dialog");
            assertThat(question)
                    .containsText("This destroys " + atPartner + " payloads, 1.2 MiB in total, permanently.");
            Chromium.checkLayout(page, "terminate");
            Message late = node.awaitSettled(node.send("orders", "late.xml", new byte[1]));
            button(page, "Destroy " + atPartner + " payloads").click();

            assertThat(page.locator(".holders li")).hasText(new String[] {"1 suspended at partner1 B"});
            assertThat(node.client.message(late.id()).staged())
                    .as("a payload that the dialog did not count is kept")
                    .isTrue();
            node.client.terminate(late.id(), Selection.all());
            assertThat(page.locator("h1")).hasText("All is well.");
            assertThat(page.locator("figcaption").last()).containsText(many + " out");
            Chromium.checkLayout(page, "overview-well");
            assertThat(PackagedProduct.fileNames(archive))
                    .isEqualTo(invoices)
                    .allSatisfy(name -> assertThat(archive.resolve(name)).hasContent(content(name, size)));
            assertThat(node.log())
                    .contains(
                            "Outlet archive is delivering again",
                            "terminated " + atPartner
                                    + " suspended deliveries (1228800 bytes) at partner with http-410");
            node.awaitEmptyStores();
        }
    }

    private static List<String> upload(NodeProcess node, String inbox, String pattern, int count, int size)
            throws Exception {
        List<String> names =
                IntStream.range(0, count).mapToObj(pattern::formatted).toList();
        for (int start = 0; start < count; start += 1_000) {
            String form = names.subList(start, Math.min(count, start + 1_000)).stream()
                    .map(name -> "--b\r\nContent-Disposition: form-data; name=f; filename=" + name + "\r\n\r\n"
                            + content(name, size) + "\r\n")
                    .collect(Collectors.joining("", "", "--b--"));
            assertThat(node.request(
                                    "POST",
                                    "/v1/inboxes/" + inbox,
                                    form.getBytes(UTF_8),
                                    "Content-Type",
                                    "multipart/form-data; boundary=b")
                            .statusCode())
                    .isEqualTo(201);
        }
        return names;
    }

    private static String content(String name, int size) {
        return name + ".".repeat(size - name.length());
    }
}
