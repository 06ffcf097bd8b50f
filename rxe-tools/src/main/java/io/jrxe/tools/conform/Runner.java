package io.jrxe.tools.conform;

import io.jrxe.tools.cli.ToolException;
import io.jrxe.tools.conform.scenario.Scenario;
import io.jrxe.tools.conform.session.NoContact;
import io.jrxe.tools.conform.session.Rule;
import io.jrxe.tools.conform.session.Session;
import io.jrxe.tools.conform.session.Target;
import io.jrxe.tools.conform.session.Tester;
import io.jrxe.tools.conform.session.Untestable;
import io.jrxe.tools.conform.session.Violation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs scenarios on as few connections as it can, since a plain server gives only one. */
final class Runner {
    /** How often a finding must repeat if a busy host could have caused it. */
    private static final int TIMING_ATTEMPTS = 3;

    /** A device that breaks one of these before it has passed anything would fail every scenario in the same way. */
    private static final Set<Rule> BASIC_RULES =
            EnumSet.of(Rule.ICRC, Rule.HEADERS, Rule.ADDRESSING, Rule.ACKNOWLEDGE, Rule.REQUEST_SEQUENCE);

    private final Tester tester;
    private final Target target;
    private final Consumer<Result> results;

    /** The newest connection, which also shows what the next would be like. */
    private @Nullable Session session;

    private boolean isUsable;
    private boolean hasPassedAny;

    /** Why no more scenarios can run, and why no more connections can be made. */
    private @Nullable String endReason;

    private @Nullable String noConnectionReason;
    private @Nullable String lostContact;

    Runner(Tester tester, Target target, Consumer<Result> results) {
        this.tester = tester;
        this.target = target;
        this.results = results;
    }

    /** Gives each scenario a result. Those that use a connection up, or need a new one, go last. */
    void run(List<Scenario> scenarios) throws IOException, InterruptedException {
        List<Scenario> later = new ArrayList<>();
        for (Scenario scenario : scenarios) {
            if (scenario.endsQp()
                    || (session != null
                            && target.renewal() != Target.Renewal.FOR_EACH_SCENARIO
                            && needsNewer(scenario, session))) {
                later.add(scenario);
            } else {
                results.accept(resultOf(scenario));
            }
        }
        for (Scenario scenario : later) {
            results.accept(resultOf(scenario));
        }
        giveUpConnection();
    }

    private static boolean needsNewer(Scenario scenario, Session session) {
        return scenario.obstacleIn(session).isEmpty() && scenario.needsNewerConnectionThan(session);
    }

    /** Why the device could not be reached when it should have been, if that has happened. */
    Optional<String> lostContact() {
        return Optional.ofNullable(lostContact);
    }

    private Result resultOf(Scenario scenario) throws IOException, InterruptedException {
        Result.Failed failure = null;
        try {
            for (int attempt = 1; attempt <= TIMING_ATTEMPTS; attempt++) {
                Result result = attempt(scenario, sessionFor(scenario));
                if (result instanceof Result.Failed failed && failed.violation().dependsOnTiming()) {
                    failure = failed;
                } else if (result != null) {
                    return result;
                }
            }
            throw new Untestable(
                    "The device's program has sent all its messages too soon. Give it more, as with -n 1000000.");
        } catch (Untestable e) {
            return failure != null ? failure : new Result.Skipped(scenario, String.valueOf(e.getMessage()));
        } catch (NoContact | ToolException e) {
            lostContact = String.valueOf(e.getMessage());
            endReason = "The device could not be reached.";
            return failure != null ? failure : new Result.Skipped(scenario, endReason);
        }
    }

    private Session sessionFor(Scenario scenario) throws IOException, InterruptedException {
        Optional<String> obstacle = session == null ? Optional.empty() : scenario.obstacleIn(session);
        if (obstacle.isPresent()) {
            throw new Untestable(obstacle.get());
        }
        if (endReason != null) {
            throw new Untestable(endReason);
        }
        if (session != null
                && isUsable
                && !scenario.needsNewerConnectionThan(session)
                && target.renewal() != Target.Renewal.FOR_EACH_SCENARIO) {
            return session;
        }
        if (noConnectionReason != null) {
            throw new Untestable(noConnectionReason);
        }
        giveUpConnection();
        try {
            session = new Session(tester, target.connect(scenario.name()));
        } catch (Untestable e) {
            noConnectionReason = e.getMessage();
            throw e;
        }
        isUsable = true;
        obstacle = scenario.obstacleIn(session);
        if (obstacle.isPresent()) {
            throw new Untestable(obstacle.get());
        }
        return session;
    }

    /** Returns null if the device's program has ended meanwhile, so that its silence says nothing. */
    private @Nullable Result attempt(Scenario scenario, Session current) {
        tester.history().clear();
        long start = current.now();
        try {
            scenario.run(current);
            hasPassedAny = true;
            isUsable = !scenario.endsQp();
            return new Result.Passed(scenario, current.now() - start);
        } catch (Untestable e) {
            isUsable = scenario.recover(current);
            throw e;
        } catch (Violation violation) {
            var failure = new Result.Failed(
                    scenario, current.now() - start, violation, tester.history().packets());
            if (target.hasFinished()) {
                isUsable = false;
                return null;
            }
            if (tester.port().isDetached()) {
                violation.also("the device has closed the frame socket, which may be the whole cause");
            }
            if (!hasPassedAny && BASIC_RULES.contains(violation.rule()) && !violation.dependsOnTiming()) {
                endReason = "The device fails its first packets, as %s shows.".formatted(scenario);
            } else {
                isUsable = target.renewal() == Target.Renewal.NEVER && !scenario.endsQp() && scenario.recover(current);
            }
            return failure;
        }
    }

    private void giveUpConnection() {
        if (session != null && target.endsOnlyOnError()) {
            session.breakQp();
        }
        isUsable = false;
    }
}
