package dev.lockstep.cli.work;

import dev.lockstep.events.Requester;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds out who is asking, for the log. */
public final class Requesters {
    private Requesters() {}

    /** For a request that comes from no project. */
    public static Requester of(Map<String, String> environment) {
        String user = first(environment, "LOCKSTEP_USER", "GITHUB_ACTOR", "GITLAB_USER_LOGIN")
                .orElse(System.getProperty("user.name"));
        Optional<String> job = first(environment, "GITHUB_RUN_ID")
                .map(run -> environment.getOrDefault("GITHUB_SERVER_URL", "") + "/"
                        + environment.getOrDefault("GITHUB_REPOSITORY", "") + "/actions/runs/" + run)
                .or(() -> first(environment, "CI_JOB_URL", "BUILDKITE_BUILD_URL", "CIRCLE_BUILD_URL", "BUILD_URL"));
        return new Requester(user, null, job.orElse(null));
    }

    /** With the commit at which the project stands. */
    public static Requester of(Map<String, String> environment, Path project) {
        return Requester.newBuilder(of(environment))
                .setGitCommit(head(project)
                        .or(() -> first(environment, "GITHUB_SHA", "CI_COMMIT_SHA"))
                        .orElse(null))
                .build();
    }

    private static Optional<String> head(Path project) {
        Path folder = Files.isDirectory(project) ? project : project.resolveSibling(".");
        ProcessBuilder git = new ProcessBuilder("git", "rev-parse", "--quiet", "--verify", "HEAD")
                .directory(folder.toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        try (BufferedReader output = git.start().inputReader()) {
            return Optional.ofNullable(output.readLine());
        } catch (IOException noGit) {
            return Optional.empty();
        }
    }

    private static Optional<String> first(Map<String, String> environment, String... names) {
        return Stream.of(names)
                .map(name -> environment.getOrDefault(name, ""))
                .filter(value -> !value.isEmpty())
                .findFirst();
    }
}
