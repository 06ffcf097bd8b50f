package io.jrxe.workload;

import org.jspecify.annotations.Nullable;

/** The runs in which the devices are overloaded, slow or dead, and no fault is injected. */
enum Scenario {
    MANY_TO_ONE,
    SLOW_RECEIVER,
    PAUSE,
    CRASH;

    /** Returns null for three seeds in four. */
    static @Nullable Scenario of(long seed) {
        // The complement keeps this choice independent of those that the run makes.
        SeededRandom random = new SeededRandom(~seed);
        return random.oneIn(4) ? random.pick(values()) : null;
    }

    void run(Harness harness) {
        harness.count("scenario", this);
        switch (this) {
            case MANY_TO_ONE -> ManyToOneScenario.run(harness);
            case SLOW_RECEIVER -> SlowReceiverScenario.run(harness);
            case PAUSE -> PauseScenario.run(harness);
            case CRASH -> new CrashScenario(harness).run();
        }
    }
}
