package io.jrxe.abi.launch;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/**
 * The directory from which programs reach the daemon: the shim, {@code jrxe-control}, the build's name, and the script
 * that starts the daemon's JVM. No setting changes it, because one daemon serves programs with any settings.
 */
public final class DaemonInstallation {
    static final String PREFIX = "daemon-";

    /**
     * Follows the definitions of its variables. A crash is reported in the log, since the directory is the root.
     *
     * <p>The JIT takes its cores from programs that spin. So it inlines little, which cuts its work to a sixth, and
     * compiles the branches that it has not seen taken, so that a new kind of program makes it discard no code. A
     * downcall must be inlined whole all the same, or it allocates.
     */
    private static final String SCRIPT = """
            export MALLOC_ARENA_MAX=2 LC_ALL=C.UTF-8
            set -f
            collector=-XX:+UseSerialGC
            [ -s "$aot_cache" ] || aot_cache=
            for option in ${JRXE_JAVA_OPTS-}; do
              case $option in
                -XX:+Use*GC) collector= ;;
                -XX:AOT* | -Xshare* | -XX:Shared*) aot_cache= ;;
              esac
            done
            exec "$java" --enable-native-access=ALL-UNNAMED $collector \\
              -Xms24m -Xmn16m -Xmx2g -XX:CompressedClassSpaceSize=64m -XX:ReservedCodeCacheSize=64m \\
              -XX:FreqInlineSize=50 -XX:InlineSmallCode=500 -XX:-UseOnStackReplacement \\
              -XX:PerMethodTrapLimit=0 -XX:PerBytecodeTrapLimit=0 \\
              -XX:CompileCommand=quiet '-XX:CompileCommand=inline,jdk.internal.foreign.*::*' \\
              -XX:-UsePerfData -XX:+DisableAttachMechanism -XX:+ExitOnOutOfMemoryError \\
              -XX:+ErrorFileToStderr -XX:-DumpReplayDataOnError -XX:-CreateCoredumpOnCrash \\
              -Xlog:disable '-Xlog:all=warning,aot*=off,cds*=off:stderr' \\
              ${aot_cache:+"-XX:AOTCache=$aot_cache" "-Xbootclasspath/a:$aot_boot_path"} \\
              ${JRXE_JAVA_OPTS-} -cp "$class_path" io.jrxe.daemon.Daemon "$cache_root" "$@"
            """;

    private DaemonInstallation() {}

    /**
     * Makes the directory if need be, and returns the variables to put into {@code environment}. It starts no daemon.
     * A variable with an empty value may as well be unset.
     *
     * @throws IOException saying what is missing
     */
    public static Map<String, String> variablesFor(Map<String, String> environment) throws IOException {
        return variablesFor(environment, install(environment));
    }

    /** Returns the variables for a directory from {@link #install}. */
    public static Map<String, String> variablesFor(Map<String, String> environment, Path directory) {
        return LoaderVariables.forDaemon(environment, directory);
    }

    /** Makes the directory if need be, and returns it. */
    public static Path install(Map<String, String> environment) throws IOException {
        byte[] shim = Libraries.read(Libraries.SHIM);
        byte[] control = Libraries.read(Libraries.CONTROL);
        Fingerprint build = new Fingerprint();
        RunningJvm.addTo(build);
        build.add(shim);
        return CacheRoot.install(environment, cacheRoot -> {
            DirectoryContent content = new DirectoryContent(PREFIX);
            content.addExecutable(Libraries.SHIM, shim);
            content.addExecutable(Libraries.CONTROL, control);
            content.addText("daemon.id", build.hex());
            content.addText("daemon.sh", script(cacheRoot));
            // Scripts for the in-process library preload this name. The loader sees that it is the shim, and the
            // program still gets its own libibverbs, which is found by soname.
            content.addLink(Libraries.VERBS, Path.of(Libraries.SHIM));
            return content;
        });
    }

    private static String script(Path cacheRoot) {
        return String.join(
                "\n",
                Shell.assignment("java", RunningJvm.home().resolve("bin/java").toString()),
                Shell.assignment("class_path", RunningJvm.classPath()),
                Shell.assignment("aot_cache", RunningJvm.aotCache()),
                Shell.assignment("aot_boot_path", RunningJvm.aotBootPath()),
                Shell.assignment("cache_root", cacheRoot.toString()),
                SCRIPT);
    }
}
