package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.cli.command.Commands;
import dev.lockstep.cli.show.Screen;
import dev.lockstep.cli.work.Interruption;
import dev.lockstep.cli.work.Surroundings;
import dev.lockstep.embedded.ChildJvm;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Runs commands on one home, as a user would. The embedded stack is always a real process of its own. */
record Cli(Path home) {
    static final Path ROOT = Path.of(System.getProperty("lockstep.root"));
    private static final ObjectMapper JSON = new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

    record Result(int code, String out, String err) {
        Result exits(int expected) {
            assertThat(code).as("exit code of:%n%s%n%s", out, err).isEqualTo(expected);
            return this;
        }

        JsonNode json() {
            try {
                return JSON.readTree(out);
            } catch (IOException e) {
                throw new UncheckedIOException(out, e);
            }
        }

        String id() {
            return json().get("deployment").asText();
        }

        Map<String, String> outcomes() {
            Map<String, String> outcomes = new TreeMap<>();
            json().get("models")
                    .forEach(model -> outcomes.put(
                            model.get("name").asText(), model.get("outcome").asText()));
            return outcomes;
        }

        JsonNode model(String name) {
            return json().get("models")
                    .valueStream()
                    .filter(model -> model.get("name").asText().equals(name))
                    .findFirst()
                    .orElseThrow();
        }

        List<String> statements() {
            return json().findValuesAsText("sql");
        }
    }

    static ConditionFactory await() {
        return Awaitility.await().atMost(Duration.ofMinutes(3)).pollInSameThread();
    }

    Result run(Object... words) {
        return feed("", words);
    }

    Result ok(Object... words) {
        return run(words).exits(0);
    }

    Result feed(String input, Object... words) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        Surroundings surroundings = new Surroundings(
                Map.of("LOCKSTEP_USER", "deploy-bot", "CI_JOB_URL", "job-17"),
                new ByteArrayInputStream(input.getBytes(UTF_8)),
                new Screen(out, err, Screen.Terminal.NONE),
                new Interruption());
        int code = Commands.run(surroundings, arguments(words).toArray(String[]::new));
        return new Result(code, out.toString(UTF_8), err.toString(UTF_8));
    }

    String sql(Object project, String statements) {
        return ok("sql", project, statements).out().strip();
    }

    /** Runs the command as a process, which can be signalled. Both of its streams go to {@code output}. */
    Process spawn(Path output, Object... words) throws IOException {
        return process(output, words).start();
    }

    ProcessBuilder process(Path output, Object... words) {
        // A JVM that inherits an ignored SIGINT, as in a background job, would never see Ctrl-C; SIGTERM takes the same
        // path.
        List<String> command = new ArrayList<>(List.of(
                ChildJvm.java(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dlockstep.root=" + ROOT,
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        command.addAll(arguments(words));
        return new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
    }

    ProcessHandle stack() throws IOException {
        return ProcessHandle.of(Long.parseLong(
                        Files.readString(home.resolve("lockstep.pid")).strip()))
                .orElseThrow();
    }

    private List<String> arguments(Object... words) {
        List<String> arguments = new ArrayList<>();
        for (Object word : words) {
            arguments.add(word.toString());
        }
        arguments.addAll(1, List.of("--home", home.toString()));
        return arguments;
    }
}
