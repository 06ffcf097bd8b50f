package io.jrxe.abi.launch;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The directory of the in-process library: the libraries, a link to the JVM, its options, and the device's files. */
public final class InProcessInstallation {
    private static final List<String> JVM_OPTIONS = List.of(
            "--enable-native-access=ALL-UNNAMED",
            // The JVM must leave the program's signals, limit on open files and standard output alone.
            "-Xrs",
            "-XX:-MaxFDLimit",
            "-Xlog:disable",
            "-XX:+DisplayVMOutputToStderr",
            "-XX:-UsePerfData",
            // With -Xrs the attach listener would start at once, and leave its socket in /tmp.
            "-XX:+DisableAttachMechanism",
            "-XX:+AdjustStackSizeForTLS",
            // The defaults reserve 1.3 GB of address space, which counts against `ulimit -v`.
            "-XX:CompressedClassSpaceSize=64m",
            "-XX:ReservedCodeCacheSize=64m",
            "-Xms32m");

    private InProcessInstallation() {}

    /**
     * Makes the directory if need be, and returns the variables to put into {@code environment}. They preload the shim
     * too, so that a program that brings its own rdma-core gets its device from the daemon. A variable with an empty
     * value may as well be unset.
     *
     * @throws IOException saying what is missing
     */
    public static Map<String, String> variablesFor(Map<String, String> environment) throws IOException {
        DirectoryContent content = content(environment);
        return LoaderVariables.forInProcess(
                environment,
                CacheRoot.install(environment, _ -> content),
                DaemonInstallation.install(environment).resolve(Libraries.SHIM));
    }

    private static DirectoryContent content(Map<String, String> environment) throws IOException {
        DirectoryContent content = new DirectoryContent("run-");
        content.addExecutable(Libraries.VERBS, Libraries.read(Libraries.VERBS));
        content.addExecutable(Libraries.PRELOAD, Libraries.read(Libraries.PRELOAD));
        content.addText("jvm.options", jvmOptions(environment.getOrDefault("JRXE_JAVA_OPTS", "")));
        DeviceFiles.of(ProgramSettings.forInProcess(environment).build()).forEach(content::addText);
        // The names without a version are for programs that use dlopen.
        for (String alias : List.of("librdmacm.so.1", "librdmacm.so", "libibverbs.so")) {
            content.addLink(alias, Path.of(Libraries.VERBS));
        }
        for (String node : DeviceFiles.NODES) {
            content.addLink(node, Path.of("/dev/null"));
        }
        content.addLink(
                Libraries.JVM_DIRECTORY + "/libjvm.so", RunningJvm.home().resolve("lib/server/libjvm.so"));
        return content;
    }

    private static String jvmOptions(String usersOptions) {
        List<String> options = new ArrayList<>(JVM_OPTIONS);
        if (!usersOptions.matches("(?s).*-XX:\\+Use\\w+GC.*")) {
            options.add("-XX:+UseSerialGC");
        }
        options.add(quoted("-Djava.class.path=" + RunningJvm.classPath()));
        if (!RunningJvm.aotCache().isEmpty() && !usersOptions.matches("(?s).*(-XX:AOT|-Xshare|-XX:Shared).*")) {
            options.add(quoted("-XX:AOTCache=" + RunningJvm.aotCache()));
            options.add(quoted("-Xbootclasspath/a:" + RunningJvm.aotBootPath()));
            // The cache's profiles are for the daemon.
            options.addAll(List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:-AOTReplayTraining"));
        }
        options.add(usersOptions);
        return String.join("\n", options) + "\n";
    }

    private static String quoted(String option) {
        return '"' + option.replace("\"", "\"'\"'\"") + '"';
    }
}
