package io.jrxe.abi.launch;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The compiled libraries, which are resources in the jar. */
public final class Libraries {
    public static final List<String> PLATFORMS = List.of("linux-amd64", "linux-aarch64");

    /** Serves as librdmacm too. */
    public static final String VERBS = "libibverbs.so.1";

    public static final String PRELOAD = "libjrxe-preload.so";

    /** Forwards the system calls of a program's own rdma-core to the daemon. */
    public static final String SHIM = "libjrxe-shim.so";

    /** The executable that starts, queries and stops the daemon. */
    public static final String CONTROL = "jrxe-control";

    /** The directory, beside the libraries, in which they look for {@code libjvm.so}. */
    public static final String JVM_DIRECTORY = "jvm";

    /** If the build could not compile the libraries, this resource holds the reason. */
    public static final String BUILD_PROBLEM_FILE = "obstacle.txt";

    private Libraries() {}

    public static String platform() {
        return System.getProperty("os.name").toLowerCase(Locale.ROOT).replace(' ', '-') + "-"
                + System.getProperty("os.arch");
    }

    public static String resourceDirectory() {
        return resourceDirectory(platform());
    }

    public static String resourceDirectory(String platform) {
        return "io/jrxe/abi/" + platform;
    }

    static byte[] read(String library) throws IOException {
        byte[] content = resource(library);
        if (content != null) {
            return content;
        }
        byte[] problem = resource(BUILD_PROBLEM_FILE);
        String missing = resource(SHIM) == null ? "libraries for C programs" : "in-process library";
        throw new IOException("This jrxe has no " + missing + " on " + platform() + ": "
                + (problem == null
                        ? "it was built for another platform. Build it here, with a C compiler installed."
                        : new String(problem, StandardCharsets.UTF_8)));
    }

    private static byte @Nullable [] resource(String name) throws IOException {
        try (InputStream in = Libraries.class.getResourceAsStream("/" + resourceDirectory() + "/" + name)) {
            return in == null ? null : in.readAllBytes();
        }
    }
}
