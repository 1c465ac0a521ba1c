package dev.cloakroom.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks that each relative link in the repository's Markdown files leads to an existing file and heading. */
class DocumentationLinksTest {
    private static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();
    private static final Set<String> GENERATED_FOLDERS = Set.of(".git", "target", "node_modules", "cloakroom-data");
    private static final Pattern CODE_BLOCK = Pattern.compile("(?ms)^ *```.*?^ *```");
    private static final Pattern CODE_SPAN = Pattern.compile("`[^`\n]*`");
    private static final Pattern LINK = Pattern.compile("]\\(([^)\\s]+)[^)]*\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ +(.+)$");

    @Test
    void everyRelativeLinkResolves() throws IOException {
        List<Path> pages = pagesIn(CHECKOUT);
        assertThat(pages).contains(CHECKOUT.resolve("README.md"), CHECKOUT.resolve("docs/tutorial.md"));

        List<String> broken = new ArrayList<>();
        for (Path page : pages) {
            brokenLinks(page).forEach(link -> broken.add(CHECKOUT.relativize(page) + ": " + link));
        }
        assertThat(broken).isEmpty();
    }

    @Test
    void aMissingFileOrHeadingIsReported(@TempDir Path folder) throws IOException {
        Path page = Files.writeString(folder.resolve("page.md"), """
                # From `0.1.0`
                [valid](#from-010) [valid](page.md#from-010) [external](https://example.org/a) `[code](a.md)`
                [no file](missing.md) [no heading](page.md#comment)
                ```sh
                # comment
                ```
                """);

        assertThat(brokenLinks(page)).containsExactly("missing.md", "page.md#comment");
    }

    private static List<Path> pagesIn(Path folder) throws IOException {
        List<Path> pages = new ArrayList<>();
        try (Stream<Path> entries = Files.list(folder)) {
            for (Path entry : entries.sorted().toList()) {
                String name = entry.getFileName().toString();
                if (name.endsWith(".md")) {
                    pages.add(entry);
                } else if (Files.isDirectory(entry) && !GENERATED_FOLDERS.contains(name)) {
                    pages.addAll(pagesIn(entry));
                }
            }
        }
        return pages;
    }

    private static List<String> brokenLinks(Path page) throws IOException {
        String text = CODE_SPAN.matcher(withoutCodeBlocks(page)).replaceAll("");
        List<String> broken = new ArrayList<>();
        for (MatchResult match : LINK.matcher(text).results().toList()) {
            URI link = URI.create(match.group(1));
            if (!link.isAbsolute() && !resolves(page, link)) {
                broken.add(link.toString());
            }
        }
        return broken;
    }

    private static boolean resolves(Path page, URI link) throws IOException {
        Path target = link.getPath().isEmpty() ? page : page.resolveSibling(link.getPath());
        boolean namesHeading = link.getFragment() != null && target.toString().endsWith(".md");
        return Files.exists(target) && (!namesHeading || anchors(target).contains(link.getFragment()));
    }

    /** The anchors that GitHub generates for a page's headings. A repeated heading gets a number. */
    private static Set<String> anchors(Path page) throws IOException {
        Set<String> anchors = new HashSet<>();
        for (MatchResult heading :
                HEADING.matcher(withoutCodeBlocks(page)).results().toList()) {
            String name = heading.group(1)
                    .strip()
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("[^\\p{L}\\p{N} _-]", "")
                    .replace(' ', '-');
            String anchor = name;
            for (int repeat = 1; !anchors.add(anchor); repeat++) {
                anchor = name + "-" + repeat;
            }
        }
        return anchors;
    }

    private static String withoutCodeBlocks(Path page) throws IOException {
        return CODE_BLOCK.matcher(Files.readString(page)).replaceAll("");
    }
}
