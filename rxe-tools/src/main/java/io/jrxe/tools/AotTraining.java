package io.jrxe.tools;

import io.jrxe.tools.cli.Streams;
import java.util.List;

/**
 * The training run for the JVM's AOT cache. The launcher runs it once after each build, to record the classes that
 * commands load, and the profiles of the daemon's data path.
 */
public final class AotTraining {
    private AotTraining() {}

    public static void main(String[] args) {
        warmUpDaemon();
        var jrxe = new Jrxe(Streams.system());
        jrxe.run(List.of("ibv_devinfo", "-v"));
        jrxe.run(List.of("demo"));
        for (Subcommand each : Subcommand.all()) {
            jrxe.run(List.of(each.name(), "--help"));
        }
        Jrxe.main(new String[] {"ibv_devices"});
    }

    /** The daemon is on the class path, but exports nothing. */
    private static void warmUpDaemon() {
        try {
            Class.forName("io.jrxe.daemon.WarmUp").getMethod("main").invoke(null);
        } catch (ReflectiveOperationException | LinkageError _) {
            // It runs only on Linux, and the cache is of use without it.
        }
    }
}
