package io.jrxe.tools.info;

import io.jrxe.tools.cli.DeviceTool;
import io.jrxe.verbs.Device;
import java.util.HexFormat;

/** Lists the device that a program would get. */
public final class DevicesCommand extends DeviceTool {
    @Override
    protected int run() {
        Device device = openDevice();
        printRow("device", "   node GUID");
        printRow("------", "-".repeat(16));
        printRow(device.name(), HexFormat.of().toHexDigits(device.guid()));
        return 0;
    }

    private void printRow(String name, String guid) {
        out().printf("    %-16s\t%s%n", name, guid);
    }
}
