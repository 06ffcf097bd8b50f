package io.jrxe.interop.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jrxe.interop.lab.HostNamespace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The launcher and the jars, laid out as in the archive, in a place where an ordinary user can run them. */
final class ReleaseLayout {
    /** The ordinary user's home directory, which anyone may write to. It is deleted when the JVM exits. */
    static final Path HOME = create();

    static final String LAUNCHER = HOME.resolve("bin/jrxe").toString();

    private static List<String> variables;

    private ReleaseLayout() {}

    private static Path create() {
        try {
            Path home = Files.createTempDirectory("jrxe-release");
            Runtime.getRuntime().addShutdownHook(new Thread(() -> HostNamespace.run("rm", "-rf", home.toString())));
            Files.setPosixFilePermissions(home, PosixFilePermissions.fromString("rwxrwxrwx"));
            HostNamespace.run("sh", "-ec", """
                    install -D ../jrxe "$0/bin/jrxe"
                    install -D -m 644 -t "$0/lib" ../rxe-tools/target/lib/*.jar
                    install -m 644 $(ls ../rxe-tools/target/rxe-tools-*.jar | grep -v 'sources\\|javadoc') "$0/lib"
                    """, home.toString());
            return home;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the command that runs {@code jrxe run} as an ordinary user. */
    static List<String> run(String... arguments) {
        return asUser(Stream.concat(Stream.of(LAUNCHER, "run"), Stream.of(arguments)));
    }

    /**
     * Returns a command that does as {@link #run} does, with the variables of one earlier {@code jrxe run --env}. That
     * saves starting a JVM for each of the many programs.
     */
    static synchronized List<String> runQuickly(String command) {
        if (variables == null) {
            variables = Pattern.compile("export (\\w+)='(.*)'")
                    .matcher(HostNamespace.run(run("--env").toArray(String[]::new)))
                    .results()
                    .map(match -> match.group(1) + "=" + match.group(2))
                    .toList();
            assertThat(variables).isNotEmpty();
        }
        return asUser(Stream.concat(variables.stream(), Stream.of(command.split(" ", -1))));
    }

    private static List<String> asUser(Stream<String> words) {
        Stream<String> clean = Stream.of("env", "-C", HOME.toString(), "-u", "XDG_CACHE_HOME", "HOME=" + HOME);
        return HostNamespace.asOrdinaryUser(Stream.concat(clean, words).toList());
    }
}
