package io.jrxe.interop.run;

import io.jrxe.interop.lab.HostNamespace;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

/** The launcher and the jars, laid out as in the archive, in a place where an ordinary user can run them. */
final class ReleaseLayout {
    /** The ordinary user's home directory, which anyone may write to. It is deleted when the JVM exits. */
    static final Path HOME = create();

    static final String LAUNCHER = HOME.resolve("bin/jrxe").toString();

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

    /** Returns a command that runs another as the ordinary user, in that user's home directory. */
    static List<String> asUser(List<String> command) {
        String clean = "env -C %s -u XDG_CACHE_HOME HOME=%1$s".formatted(HOME);
        return HostNamespace.asOrdinaryUser(HostNamespace.prefixed(clean, command));
    }
}
