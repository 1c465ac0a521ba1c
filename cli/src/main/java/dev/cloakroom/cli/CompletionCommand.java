package dev.cloakroom.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
        name = "completion",
        footer = "  source <(cloakroom completion)",
        description = "Prints a tab-completion script for bash and zsh.")
final class CompletionCommand implements Runnable {
    @Override
    public void run() {
        System.out.print(script());
    }

    static String script() {
        return AutoComplete.bash("cloakroom", Main.commands(""));
    }
}
