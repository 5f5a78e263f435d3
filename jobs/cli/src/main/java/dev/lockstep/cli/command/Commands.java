package dev.lockstep.cli.command;

import dev.lockstep.cli.audit.LogFile;
import dev.lockstep.cli.show.Screen;
import dev.lockstep.cli.show.Style;
import dev.lockstep.cli.show.Text;
import dev.lockstep.cli.work.Exit;
import dev.lockstep.cli.work.Interruption;
import dev.lockstep.cli.work.Surroundings;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.warehouse.WarehouseException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Parses a command line, runs the command, and turns whatever goes wrong into one message and an exit code. */
@Command(
        name = "lockstep",
        description = "Keeps ClickHouse and Databricks in step with a set of dbt models.",
        synopsisSubcommandLabel = "COMMAND [PROJECT] [options]",
        footer = {"", "Try `lockstep demo`, or `lockstep COMMAND --help`."})
public final class Commands {
    private static final List<Class<? extends Action>> ALL = List.of(
            DemoCommand.class,
            InitCommand.class,
            UpCommand.class,
            DownCommand.class,
            CompileCommand.class,
            PlanCommand.class,
            DeployCommand.Apply.class,
            DeployCommand.Run.class,
            RequestCommand.Approve.class,
            RequestCommand.Cancel.class,
            RequestCommand.Rollback.class,
            StatusCommand.class,
            DriftCommand.class,
            HistoryCommand.class,
            TailCommand.class,
            ReplayCommand.class,
            ConsoleCommand.class,
            SqlCommand.class,
            CompletionCommand.class);

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", description = "Show the version.")
    boolean version;

    private Commands() {}

    public static int run(Surroundings surroundings, String... arguments) {
        return run(surroundings, OptionalInt::empty, arguments);
    }

    /** {@code elsewhere} gives the exit code if another process has carried out the command. */
    public static int run(Surroundings surroundings, Callable<OptionalInt> elsewhere, String... arguments) {
        Screen screen = surroundings.screen();
        if (List.of(arguments).contains("--json")) {
            screen.reserveForJson();
        }
        try {
            OptionalInt code = elsewhere.call();
            return code.isPresent()
                    ? code.getAsInt()
                    : dispatch(surroundings, arguments).code();
        } catch (Interruption.Noticed e) {
            return Exit.INTERRUPTED.code();
        } catch (Exception | VirtualMachineError | LinkageError e) {
            String message = describe(e);
            screen.live(List.of());
            screen.flush();
            screen.remark(Text.of(Style.RED, "error: ").add(message));
            if (List.of(arguments).contains("--verbose")) {
                e.printStackTrace(screen.rawError());
                screen.rawError().flush();
            }
            screen.fail(message);
            return (e instanceof LogFile.Altered ? Exit.DIFFERS : Exit.UNUSABLE).code();
        }
    }

    static CommandLine parser(String name) {
        // Reading a command's annotations takes time, so the others are left out when the first word names one.
        List<Class<? extends Action>> named = ALL.stream()
                .filter(type -> type.getAnnotation(Command.class).name().equals(name))
                .toList();
        CommandLine parser = new CommandLine(new Commands());
        (named.isEmpty() ? ALL : named).forEach(type -> parser.addSubcommand(type));
        // In dbt, @model is a selector and not a file of arguments. SQL may begin with the dashes of a comment.
        return parser.setExpandAtFiles(false)
                .setUnmatchedOptionsArePositionalParams(name.equals("sql"))
                .setUsageHelpWidth(100);
    }

    private static Exit dispatch(Surroundings surroundings, String[] arguments) throws Exception {
        CommandLine parser = parser(arguments.length == 0 ? "" : arguments[0]);
        ParseResult parsed = parser.parseArgs(arguments);
        CommandLine chosen =
                parsed.hasSubcommand() ? parsed.subcommand().commandSpec().commandLine() : parser;
        if (parser.<Commands>getCommand().version) {
            surroundings
                    .screen()
                    .print("lockstep " + Commands.class.getPackage().getImplementationVersion());
            return Exit.DONE;
        }
        if (!parser.isUsageHelpRequested()
                && !chosen.isUsageHelpRequested()
                && chosen.getCommand() instanceof Action action) {
            return action.runIn(surroundings);
        }
        surroundings
                .screen()
                .print(chosen.getUsageMessage(CommandLine.Help.Ansi.OFF).stripTrailing());
        return parsed.originalArgs().isEmpty() ? Exit.UNUSABLE : Exit.DONE;
    }

    private static String describe(Throwable failure) {
        if (failure instanceof ParameterException wrong) {
            List<String> near =
                    wrong instanceof UnmatchedArgumentException unknown ? unknown.getSuggestions() : List.of();
            return String.valueOf(wrong.getMessage())
                            .replaceFirst("^Unmatched arguments? (at|from) index \\d+", "Not understood")
                    + "; "
                    + (near.isEmpty() ? "" : "did you mean " + near.get(0) + "? Otherwise ") + "see `"
                    + wrong.getCommandLine().getCommandSpec().qualifiedName() + " --help`";
        } else if (failure instanceof UncheckedIOException wrapped && wrapped.getCause() != null) {
            return describe(wrapped.getCause());
        } else if (failure instanceof NoSuchFileException missing) {
            return missing.getFile() + ": no such file or folder";
        } else if (failure instanceof AccessDeniedException denied) {
            return denied.getFile() + ": permission denied";
        } else if (failure instanceof OutOfMemoryError) {
            return "out of memory; allow more with LOCKSTEP_JAVA_OPTS=-Xmx4g";
        } else if (failure instanceof BadInput
                || failure instanceof WarehouseException
                || failure instanceof IOException) {
            return String.valueOf(failure.getMessage());
        }
        return failure + " (--verbose shows where)";
    }
}
