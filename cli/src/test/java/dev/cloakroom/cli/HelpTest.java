package dev.cloakroom.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class HelpTest {
    @Test
    void everyCommandHasAValidExample() {
        commands(Main.commands(""))
                .filter(command -> !command.getCommandName().equals("help"))
                .forEach(command -> {
                    List<String> examples = command.getUsageMessage(CommandLine.Help.Ansi.OFF)
                            .lines()
                            .dropWhile(line -> !line.equals("For example:"))
                            .skip(1)
                            .map(line -> line.replaceAll(".*?cloakroom (.*?)\\)?$", "$1"))
                            .toList();

                    assertThat(examples)
                            .as(command.getCommandName())
                            .isNotEmpty()
                            .allSatisfy(example -> {
                                assertThat("cloakroom " + example)
                                        .startsWith(command.getCommandSpec().qualifiedName());
                                Main.commands("").parseArgs(example.split(" "));
                            });
                });
    }

    @Test
    void bashCompletesCommandsAndOptions(@TempDir Path folder) throws Exception {
        Path script = Files.writeString(folder.resolve("completion"), CompletionCommand.script());
        Process bash = new ProcessBuilder("bash", "-c", """
                source "$0"
                for COMP_LINE in 'cloakroom term' 'cloakroom terminate --dry'; do
                  COMP_WORDS=($COMP_LINE) COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                  _complete_cloakroom && echo "${COMPREPLY[@]}"
                done""", script.toString()).start();

        assertThat(bash.inputReader(UTF_8).lines()).containsExactly("terminate", "--dry-run");
    }

    private static Stream<CommandLine> commands(CommandLine command) {
        return Stream.concat(
                Stream.of(command), command.getSubcommands().values().stream().flatMap(HelpTest::commands));
    }
}
