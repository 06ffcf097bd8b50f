package io.jrxe.interop.run;

import io.jrxe.interop.lab.HostNamespace;
import java.nio.file.Path;

/** {@code mpi-patterns.c}, on four ranks. */
final class MpiProgram {
    static final String SUCCESS = "4 ranks agree";

    /** The size of the large message that each rank sends to each other one. It also puts and gets that much. */
    static final long MESSAGE_BYTES = 320_000;

    /** Two ranks each send to two others, put, and answer a get. */
    static final long BYTES_TO_OTHER_HOST = 8 * MESSAGE_BYTES;

    /** The ranks outnumber the processors, which Open MPI cannot know of hosts that share them. */
    static final String MPIRUN = "mpirun --bind-to none --mca mpi_yield_when_idle 1";

    private MpiProgram() {}

    static Path compileInto(Path directory) {
        Path program = directory.resolve("mpi-patterns");
        HostNamespace.run("mpicc", "-O1", "-Wall", "-Werror", "-o", program.toString(), "src/test/c/mpi-patterns.c");
        return program;
    }
}
