package dev.lockstep.cli.command;

import dev.lockstep.cli.demo.ClickHouseStory;
import dev.lockstep.cli.demo.DatabricksStory;
import dev.lockstep.cli.demo.Stage;
import dev.lockstep.cli.show.Documents;
import dev.lockstep.cli.show.Screen;
import dev.lockstep.cli.show.Style;
import dev.lockstep.cli.show.Text;
import dev.lockstep.cli.stack.Home;
import dev.lockstep.cli.work.Exit;
import dev.lockstep.cli.work.Interruption;
import dev.lockstep.cli.work.Workspace;
import dev.lockstep.embedded.PrivateFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "demo", description = "Tell the product's story on the embedded stack, and check each claim.")
final class DemoCommand extends Action {
    @Option(
            names = "--databricks",
            order = 1,
            description = "Tell it for Databricks, on a local stand-in. The first use downloads Spark.")
    boolean databricks;

    @Override
    Exit run(Workspace outer) throws Exception {
        refuseKafka("demo");
        Screen screen = outer.screen();
        Path example = Path.of(System.getProperty("lockstep.root"), databricks ? "examples/databricks" : "examples");
        outer.interruption().defer();
        // The story starts from nothing, so it never touches the data of a home that is in use.
        Path folder = home == null
                ? Files.createTempDirectory("lockstep-demo-")
                : Files.createTempDirectory(outer.home().create().root(), "demo-");
        List<String> claims = new ArrayList<>();
        String failure = null;
        screen.print("Lockstep on real Kafka, Flink and "
                + (databricks ? "a stand-in for Databricks (Spark and Delta)" : "ClickHouse")
                + ", all on 127.0.0.1, with a copy of " + example);
        try (Workspace workspace = outer.aside(new Home(folder.resolve("home")))) {
            Stage stage = new Stage(workspace, example, Files.createDirectory(folder.resolve("project")), claims);
            if (databricks) {
                new DatabricksStory(stage).tell();
            } else {
                new ClickHouseStory(stage).tell();
            }
        } catch (Stage.FalseClaim e) {
            failure = e.getMessage();
        } catch (Interruption.Noticed e) {
            PrivateFiles.delete(folder);
            throw e;
        }
        screen.print("");
        if (failure == null) {
            PrivateFiles.delete(folder);
            screen.print(Text.of(Style.GREEN, "All " + claims.size() + " claims hold.")
                    .add(" For a project of your own: lockstep init FOLDER"));
        } else {
            screen.remark(Text.of(Style.RED, "error: ").add(failure + ". The data and the log are kept in " + folder));
        }
        if (screen.json()) {
            screen.document(Documents.object().put("error", failure).set("claims", Documents.texts(claims)));
        }
        return failure == null ? Exit.DONE : Exit.FAILED;
    }
}
