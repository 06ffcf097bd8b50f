// The jrxe command. It is open so that picocli can fill in the options of each subcommand.
open module io.jrxe.tools {
    requires io.jrxe;
    requires io.jrxe.abi;
    requires io.jrxe.workload;
    requires info.picocli;
    requires HdrHistogram;
    requires java.logging;
    requires java.management;
    requires java.xml;
    requires jdk.management;
    requires jdk.net;
    requires static org.jspecify;
}
