package io.jrxe.tools.conform.scenario;

import io.jrxe.tools.conform.session.NoContact;
import io.jrxe.tools.conform.session.Rule;
import io.jrxe.tools.conform.session.Session;
import io.jrxe.tools.conform.session.Untestable;
import io.jrxe.tools.conform.session.Violation;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A few packets to the device, and what a rule says must come back. */
public final class Scenario {
    private final String name;
    private final Rule rule;
    private final List<Need> needs;
    private final boolean endsQp;
    private final Consumer<Session> steps;

    private Scenario(String name, Rule rule, List<Need> needs, boolean endsQp, Consumer<Session> steps) {
        this.name = name;
        this.rule = rule;
        this.needs = needs;
        this.endsQp = endsQp;
        this.steps = steps;
    }

    /** Every scenario, in the order in which they run if they can. */
    public static List<Scenario> all() {
        return Stream.of(
                        SequenceScenarios.all(),
                        OperationScenarios.all(),
                        RefusalScenarios.all(),
                        RequestScenarios.all(),
                        RecoveryScenarios.all())
                .flatMap(List::stream)
                .toList();
    }

    /** A scenario for the device's responder. It ends with one more request, which shows that the QP still works. */
    static Scenario responder(String name, Rule rule, Set<Need> needs, Consumer<ResponderTrial> steps) {
        return responder(name, rule, needs, false, steps.andThen(ResponderTrial::expectWorking));
    }

    /** As {@link #responder(String, Rule, Set, Consumer)}, for one after which the QP may be in error. */
    static Scenario refusal(String name, Rule rule, Set<Need> needs, Consumer<ResponderTrial> steps) {
        return responder(name, rule, needs, true, steps);
    }

    private static Scenario responder(
            String name, Rule rule, Set<Need> needs, boolean endsQp, Consumer<ResponderTrial> steps) {
        return new Scenario(
                "responder." + name,
                rule,
                with(Need.RESPONDER, needs),
                endsQp,
                session -> steps.accept(ResponderTrial.begin(session)));
    }

    /** A scenario for the device's requester. At its end all is answered, and the device must send something new. */
    static Scenario requester(String name, Rule rule, Set<Need> needs, Consumer<RequesterTrial> steps) {
        return requester(name, rule, needs, false, steps.andThen(RequesterTrial::expectWorking));
    }

    /** As {@link #requester(String, Rule, Set, Consumer)}, for one in which the device must give up. */
    static Scenario requesterFailure(String name, Rule rule, Set<Need> needs, Consumer<RequesterTrial> steps) {
        return requester(name, rule, needs, true, steps);
    }

    private static Scenario requester(
            String name, Rule rule, Set<Need> needs, boolean endsQp, Consumer<RequesterTrial> steps) {
        return new Scenario(
                "requester." + name,
                rule,
                with(Need.REQUESTER, needs),
                endsQp,
                session -> RequesterTrial.run(session, needs, steps));
    }

    static Set<Need> needs(Need... needs) {
        return Set.of(needs);
    }

    private static List<Need> with(Need role, Set<Need> needs) {
        return Stream.concat(Stream.of(role), needs.stream().sorted()).toList();
    }

    public String name() {
        return name;
    }

    public Rule rule() {
        return rule;
    }

    /** Whether the device's QP is of no use afterwards. */
    public boolean endsQp() {
        return endsQp;
    }

    /** Why no connection like this one can run it, or nothing if one can. */
    public Optional<String> obstacleIn(Session session) {
        return needs.stream()
                .filter(need -> !need.isMetBy(session))
                .map(Need::reason)
                .findFirst();
    }

    public boolean needsNewerConnectionThan(Session session) {
        return needs.stream().anyMatch(need -> need.isUsedUpIn(session));
    }

    /**
     * Runs it. The session must be new, or have passed all its scenarios.
     *
     * @throws Violation if the device breaks a rule
     * @throws Untestable if the device turns out not to send what the scenario needs
     * @throws NoContact if nothing comes from the device on a new connection
     */
    public void run(Session session) {
        try {
            steps.accept(session);
        } catch (Violation violation) {
            throw violation.of(rule);
        }
    }

    /** Tries to get back in step with the device after a failure, and returns whether its QP still works. */
    public boolean recover(Session session) {
        try {
            if (needs.contains(Need.RESPONDER)) {
                ResponderTrial.recover(session);
            } else {
                RequesterTrial.recover(session);
            }
            return true;
        } catch (Violation | Untestable | NoContact _) {
            return false;
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
