package dev.lockstep.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.cli.show.Rows;
import dev.lockstep.cli.work.Exit;
import dev.lockstep.cli.work.Scripts;
import dev.lockstep.cli.work.Workspace;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.WarehouseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "sql", description = "Run statements on the target, and print their rows.")
final class SqlCommand extends Action {
    @Parameters(
            arity = "1..*",
            paramLabel = "[PROJECT] STATEMENT",
            hideParamSyntax = true,
            description = "Statements with ; between them, or - to read them from standard input.")
    List<String> words = new ArrayList<>();

    @Mixin
    ProjectOptions project = new ProjectOptions();

    @Override
    Exit run(Workspace workspace) throws Exception {
        for (String word : words) {
            if (word.matches("--?\\w\\S*")) {
                throw new BadInput("Unknown option: '" + word + "'; see `lockstep sql --help`");
            }
        }
        if (words.size() > 2) {
            throw new BadInput("put the statement in quotes, so that it is one argument");
        }
        String given = project.last(words);
        Profile profile = project.profile(workspace);
        String script = given.equals("-") ? new String(workspace.in().readAllBytes(), UTF_8) : given;
        List<String> statements = Scripts.statements(script, profile.type());
        if (statements.isEmpty()) {
            throw new BadInput("there is no statement to run");
        }
        Session session = workspace.session(profile);
        int done = 0;
        Rows rows = new Rows(workspace.screen());
        try {
            for (; done < statements.size(); done++) {
                query(workspace, session, statements.get(done), rows);
            }
            rows.finish();
        } catch (Rows.Unread e) {
            return done == statements.size() - 1 ? Exit.DONE : Exit.INTERRUPTED;
        } catch (WarehouseException e) {
            throw statements.size() == 1
                    ? e
                    : new WarehouseException(
                            e.kind(), "statement " + (done + 1) + " of " + statements.size() + ": " + e.getMessage());
        }
        return Exit.DONE;
    }

    /** On Ctrl-C, the process waits until the warehouse has stopped the statement. */
    private static void query(Workspace workspace, Session session, String statement, Rows rows)
            throws WarehouseException {
        Optional<WarehouseException> failure = workspace.interruption().interrupting(() -> {
            try {
                session.query(statement, rows::header, rows::row);
                return Optional.empty();
            } catch (WarehouseException e) {
                return Optional.of(e);
            }
        });
        if (failure.isPresent()) {
            throw failure.get();
        }
    }
}
