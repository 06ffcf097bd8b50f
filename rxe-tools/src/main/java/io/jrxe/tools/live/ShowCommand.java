package io.jrxe.tools.live;

import io.jrxe.control.ControlSocket;
import io.jrxe.control.Tree;
import io.jrxe.tools.cli.Tool;
import io.jrxe.tools.json.Json;
import java.io.Console;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        footer = {
            "",
            "It shows this user's devices in this network namespace, in the daemon and in Java processes. SQ and RQ",
            "are the requests in each queue, and its depth. Rates count payload. A QP is stuck if it has waited at",
            "one place between two looks, which are half a second apart, or a second with --watch."
        })
public final class ShowCommand extends Tool {
    private static final Duration FIRST_INTERVAL = Duration.ofMillis(500);
    private static final Duration WATCH_INTERVAL = Duration.ofSeconds(1);
    private static final String CLEAR_SCREEN = "\033[H\033[2J";

    @Option(
            names = {"-w", "--watch"},
            description = "Show it again every second, until interrupted.")
    boolean watches;

    @Option(names = "--json", description = "Print one line of JSON each time.")
    boolean printsJson;

    @Override
    protected int run() throws IOException, InterruptedException {
        List<ControlSocket> sockets = ControlSocket.list();
        Sample earlier = Sample.take(sockets);
        Sample latest = earlier;
        if (earlier.hasQps()) {
            Thread.sleep(FIRST_INTERVAL);
            latest = Sample.take(sockets);
            latest.unanswered().addAll(earlier.unanswered());
        }
        print(earlier, latest);
        while (watches && !out().checkError()) {
            Thread.sleep(WATCH_INTERVAL);
            earlier = latest;
            latest = Sample.take(ControlSocket.list());
            print(earlier, latest);
        }
        return 0;
    }

    private void print(Sample earlier, Sample latest) throws IOException {
        List<Tree> devices = latest.devicesSince(earlier);
        if (printsJson) {
            Json.write(
                    Json.object(
                            "devices", devices.stream().map(Tree::members).toList(), "unanswered", latest.unanswered()),
                    out());
            out().println();
            return;
        }
        boolean redraws = watches && Stream.ofNullable(System.console()).anyMatch(Console::isTerminal);
        out().print((redraws ? CLEAR_SCREEN : "") + ShowText.of(devices) + (watches && !redraws ? "\n" : ""));
        out().flush();
        latest.unanswered().forEach(sentence -> streams().reportFailure(name(), sentence));
    }
}
