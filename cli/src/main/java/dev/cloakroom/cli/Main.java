package dev.cloakroom.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.cloakroom.protocol.Json;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The entry point. It is the only place that turns an exception into an error message and an exit status. */
@Command(
        name = "cloakroom",
        description = "Moves files of any size through a message broker, which carries only small placeholders.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = ScopeType.INHERIT,
        footerHeading = "%nFor example:%n",
        footer = {"  cloakroom demo", "  cloakroom send --wait big.iso"})
public final class Main {
    static final int EXIT_OK = 0;
    static final int EXIT_FAILED = 1;
    static final int EXIT_USAGE = 2;

    private static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            ServeCommand.class,
            SendCommand.class,
            ConsumeCommand.class,
            ListCommand.class,
            ShowCommand.class,
            FetchCommand.class,
            RetryCommand.class,
            TerminateCommand.class,
            ResendCommand.class,
            RedirectCommand.class,
            PauseResumeCommand.Pause.class,
            PauseResumeCommand.Resume.class,
            OutletCommand.class,
            StatusCommand.class,
            AlertsCommand.class,
            CheckCommand.class,
            TransactionsCommand.class,
            ReferencesCommand.class,
            TailCommand.class,
            TraceCommand.class,
            ConfigCommand.class,
            BackupCommand.class,
            RestoreCommand.class,
            KeysCommand.class,
            AuditCommand.class,
            EraseCommand.class,
            PluginsCommand.class,
            CompletionCommand.class,
            HelpCommand.class);

    private Main() {}

    /**
     * Builds the parser. If {@code commandName} is a known command, only that command is registered, because reading
     * the options of all commands takes longer than running most of them.
     */
    static CommandLine commands(String commandName) {
        List<Class<?>> named = COMMANDS.stream()
                .filter(type -> type != HelpCommand.class
                        && requireNonNull(type.getAnnotation(Command.class))
                                .name()
                                .equals(commandName))
                .toList();
        CommandLine line = new CommandLine(new Main());
        (named.isEmpty() ? COMMANDS : named).forEach(line::addSubcommand);
        return line
                // A file's name may start with @.
                .setExpandAtFiles(false)
                .registerConverter(IdArgument.class, IdArgument::of);
    }

    public static void main(String[] arguments) {
        // Jackson and the parser each take about 0.2 s to load, so they load in parallel.
        Thread preloader = new Thread(() -> Json.write(List.of()), "loading Jackson");
        preloader.setDaemon(true);
        preloader.start();
        int status = commands(arguments.length == 0 ? "" : arguments[0])
                .setParameterExceptionHandler((error, unused) -> reportUsageError(error))
                .setExecutionExceptionHandler((failure, command, unused) -> reportFailure(failure))
                .execute(arguments);
        if (status == EXIT_OK && Terminal.hasLostOutput()) {
            Terminal.error("The command ran, but its result could not be written to standard output.");
            status = EXIT_FAILED;
        }
        System.exit(status);
    }

    /** Prints the error message for a failure, and returns the exit status. */
    static int reportFailure(Exception failure) {
        Terminal.error(errorMessage(failure));
        return failure instanceof CommandException known ? known.status() : EXIT_FAILED;
    }

    static String errorMessage(Exception failure) {
        if (failure instanceof NoSuchFileException missing) {
            return "There is no such file or folder: " + missing.getFile();
        }
        if (failure instanceof AccessDeniedException denied) {
            return "Permission denied: " + denied.getFile();
        }
        return requireNonNullElse(failure.getMessage(), failure.toString());
    }

    private static int reportUsageError(ParameterException error) {
        CommandLine command = error.getCommandLine();
        Terminal.error(String.valueOf(error.getMessage())
                .replaceFirst("^Invalid value for positional parameter at index .*?: ", "")
                .replaceFirst("^Unmatched arguments? (at|from) index \\d+", "Unknown command or argument"));
        if (UnmatchedArgumentException.printSuggestions(error, command.getErr())
                || command.getSubcommands().isEmpty()) {
            Terminal.error("See " + command.getCommandSpec().qualifiedName() + " --help.");
        } else {
            command.usage(command.getErr());
        }
        return EXIT_USAGE;
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"Cloakroom " + Main.class.getPackage().getImplementationVersion()};
        }
    }
}
