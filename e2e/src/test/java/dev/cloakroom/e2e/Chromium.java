package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.ColorScheme;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The installed Chromium. Closing it fails the test if a page has thrown an error, violated its content security
 * policy, or sent a request to another host.
 */
final class Chromium implements AutoCloseable {
    private static final int TIMEOUT_MILLIS = 90_000;

    private final Playwright playwright;
    private final Browser browser;
    private final List<String> faults = new ArrayList<>();

    Chromium() throws Exception {
        PackagedProduct.requireProgram("chromium");
        String program = PackagedProduct.exec(
                        PackagedProduct.CHECKOUT, Map.of(), List.of("sh", "-c", "command -v chromium"))
                .ok()
                .strip();
        playwright = Playwright.create(
                new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
        browser = playwright.chromium().launch(new BrowserType.LaunchOptions().setExecutablePath(Path.of(program)));
        PlaywrightAssertions.setDefaultAssertionTimeout(TIMEOUT_MILLIS);
    }

    /** Opens a path of the node in a new page without cookies. */
    Page open(NodeProcess node, String path) {
        Page page = browser.newPage(new Browser.NewPageOptions().setViewportSize(1280, 800));
        page.setDefaultTimeout(TIMEOUT_MILLIS);
        page.onPageError(faults::add);
        page.onDialog(dialog -> {
            if (!dialog.type().equals("beforeunload")) {
                faults.add("A dialog: " + dialog.message());
            }
            dialog.accept();
        });
        page.onConsoleMessage(message -> {
            if (message.type().equals("error") && !message.text().startsWith("Failed to load resource")) {
                faults.add(message.text());
            }
        });
        page.onRequest(request -> {
            if (!request.url().startsWith("http://127.0.0.1:")) {
                faults.add("A request for " + request.url());
            }
        });
        page.navigate(node.url(path).toString());
        return page;
    }

    static Locator button(Page page, String name) {
        return page.getByRole(AriaRole.BUTTON, new Page.GetByRoleOptions().setName(name));
    }

    static Locator link(Page page, String name) {
        return page.getByRole(
                AriaRole.LINK, new Page.GetByRoleOptions().setName(name).setExact(true));
    }

    /**
     * Fails if the page scrolls sideways in a wide or a narrow window. With {@code -Dscreenshots}, it also saves
     * pictures in {@code target/screenshots}: wide in the light theme, and narrow in the dark theme.
     */
    static void checkLayout(Page page, String name) {
        for (boolean isNarrow : List.of(true, false)) {
            page.setViewportSize(isNarrow ? 375 : 1280, 800);
            if (Boolean.getBoolean("screenshots")) {
                page.emulateMedia(
                        new Page.EmulateMediaOptions().setColorScheme(isNarrow ? ColorScheme.DARK : ColorScheme.LIGHT));
                page.screenshot(new Page.ScreenshotOptions()
                        .setFullPage(true)
                        .setPath(Path.of("target/screenshots", name + (isNarrow ? "-narrow" : "") + ".png")));
            }
            assertThat(page.evaluate("document.documentElement.scrollWidth <= innerWidth"))
                    .as("%s fits its window", name)
                    .isEqualTo(true);
        }
    }

    @Override
    public void close() {
        playwright.close();
        assertThat(faults).isEmpty();
    }
}
