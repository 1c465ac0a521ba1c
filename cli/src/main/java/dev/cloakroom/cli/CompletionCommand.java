package dev.cloakroom.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
        name = "completion",
        footer = "  source <(cloakroom completion)",
        description = "Prints a script with which bash and zsh complete commands and options.")
final class CompletionCommand implements Runnable {
    @Override
    public void run() {
        System.out.print(script());
    }

    static String script() {
        return AutoComplete.bash("cloakroom", Main.commands(""));
    }
}
