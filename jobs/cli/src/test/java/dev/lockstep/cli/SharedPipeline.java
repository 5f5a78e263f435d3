package dev.lockstep.cli;

import dev.lockstep.cli.stack.Home;
import dev.lockstep.cli.stack.Stack;
import dev.lockstep.embedded.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Gives tests a {@link Cli} on one home whose stack stays up between them. */
final class SharedPipeline implements ParameterResolver {
    private record Held(Home home, Stack stack) implements AutoCloseable {
        @Override
        public void close() throws Exception {
            Stack.stop(home);
            stack.close();
            PrivateFiles.delete(home.root());
        }
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Cli.class;
    }

    @Override
    public Cli resolveParameter(ParameterContext parameter, ExtensionContext context) {
        Held held = context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .getOrComputeIfAbsent(Held.class, key -> open(), Held.class);
        return new Cli(held.home().root());
    }

    private static Held open() {
        try {
            Home home = new Home(Files.createTempDirectory("lockstep home "));
            return new Held(home, Stack.open(home));
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }
}
