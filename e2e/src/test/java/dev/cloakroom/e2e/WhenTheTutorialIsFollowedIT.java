package dev.cloakroom.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Runs the tutorial's commands and checks the outputs that it shows. Only the ports and the folder differ. */
class WhenTheTutorialIsFollowedIT {
    private static final Pattern CONFIGURATION = Pattern.compile("```yaml\n([^`]*)```");
    private static final Pattern STEP = Pattern.compile("```sh\n([^`]*)```(?:\\s*```text\n([^`]*)```)?");
    private static final Pattern READ_ONLY = Pattern.compile("(cat|ls|\\.\\./cloakroom (list|status))\\b.*");

    /** A block of commands, and the output that the page shows for it. */
    private record Step(String commands, String output) {
        static Step of(MatchResult block) {
            return new Step(block.group(1).strip(), block.group(2) == null ? "…" : block.group(2));
        }

        boolean isReadOnly() {
            return commands.lines().allMatch(READ_ONLY.asMatchPredicate());
        }

        /** In the page, an ellipsis stands for any text. The widths of columns do not matter. */
        Pattern expected() {
            return Pattern.compile(
                    Stream.of(normalize(output).split("…", -1))
                            .map(Pattern::quote)
                            .collect(Collectors.joining(".*")),
                    Pattern.DOTALL);
        }
    }

    @Test
    void everyStepPrintsWhatThePageShows() throws Exception {
        String page = Files.readString(PackagedProduct.CHECKOUT.resolve("docs/tutorial.md"));
        String yaml =
                CONFIGURATION.matcher(page).results().findFirst().orElseThrow().group(1);
        List<Step> steps = STEP.matcher(page).results().map(Step::of).toList();
        assertThat(steps.stream().filter(step -> !step.output().equals("…")))
                .as("every output on the page directly follows its commands")
                .hasSize(page.split("```text").length - 1);

        // NodeProcess performs these two steps, in a temporary folder and on free ports.
        assertThat(steps.subList(0, 2))
                .extracting(Step::commands)
                .containsExactly("mkdir tutorial && cd tutorial", "../cloakroom serve --config cloakroom.yaml");
        try (NodeProcess node = NodeProcess.started(yaml + NodeProcess.BROKER)) {
            for (Step step : steps.subList(2, steps.size())) {
                if (step.commands().contains("SavePayloads.java")) {
                    consume(node, step);
                } else if (step.isReadOnly()) {
                    // A reader is slower than this test, and finds the deliveries already finished.
                    await().untilAsserted(() -> run(node, step));
                } else {
                    run(node, step);
                }
            }
            node.awaitEmptyStores();
        }
    }

    private static void run(NodeProcess node, Step step) throws Exception {
        assertThat(normalize(node.shell(localCommands(node, step)).ok()))
                .as(step.commands())
                .matches(step.expected());
    }

    /** The consumer runs until it is stopped. */
    private static void consume(NodeProcess node, Step step) throws Exception {
        Path output = node.home.resolve("consumer.out");
        Process consumer = new ProcessBuilder("bash", "-c", "exec " + localCommands(node, step) + " " + node.brokerPort)
                .directory(node.home.toFile())
                .redirectOutput(output.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try {
            await().untilAsserted(() ->
                    assertThat(normalize(Files.readString(output))).matches(step.expected()));
            node.awaitEmptyStores();
        } finally {
            consumer.destroy();
            consumer.waitFor();
        }
    }

    private static String localCommands(NodeProcess node, Step step) {
        return step.commands()
                .replace("127.0.0.1:8750", "127.0.0.1:" + node.port)
                .replace("../", PackagedProduct.CHECKOUT + "/");
    }

    private static String normalize(String output) {
        return output.strip().replaceAll(" +", " ");
    }
}
