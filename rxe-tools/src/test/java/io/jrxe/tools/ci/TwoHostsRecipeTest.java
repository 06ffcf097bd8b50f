package io.jrxe.tools.ci;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TwoHostsRecipeTest {
    private static final Pattern RECIPE = Pattern.compile("(?s)## Two hosts without root.*?```sh\n(.*?)```");

    @Test
    void theManualsRecipePingsForAnOrdinaryUserAndLeavesNoProcess(@TempDir Path root) throws Exception {
        var jrxe = new InstalledJrxe(root);
        Path home = Files.createDirectory(root.resolve("home"));
        Files.setPosixFilePermissions(home, PosixFilePermissions.fromString("rwxrwxrwx"));
        Matcher recipe = RECIPE.matcher(Files.readString(Path.of("../docs/ci.md")));
        assertThat(recipe.find()).as("the manual has the recipe").isTrue();
        List<String> command = new ArrayList<>();
        if (System.getProperty("user.name").equals("root")) {
            command.addAll(List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"));
        }
        command.addAll(List.of("sh", "-c", recipe.group(1)));

        var outcome = jrxe.run(
                Map.of(
                        "HOME", home.toString(),
                        "JAVA_HOME", System.getProperty("java.home"),
                        "PATH", jrxe.bin() + ":/usr/bin:/bin"),
                command);

        assertThat(outcome.succeeds()).contains("ping data: rdma-ping-2");
        assertThat(ProcessHandle.allProcesses().flatMap(process -> process.info().commandLine().stream()))
                .noneMatch(line -> line.contains(root.toString()));
    }
}
