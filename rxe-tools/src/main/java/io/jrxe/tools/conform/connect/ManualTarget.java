package io.jrxe.tools.conform.connect;

import io.jrxe.tools.conform.session.Connection;
import io.jrxe.tools.conform.session.Target;
import io.jrxe.tools.conform.session.Untestable;
import io.jrxe.tools.peer.QpNumbers;
import io.jrxe.verbs.Gid;
import java.io.IOException;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** A QP that is given by its numbers. The reset command must bring it back to those numbers. */
public final class ManualTarget implements Target {
    private final Reach reach;
    private final InetAddress address;
    private final QpNumbers numbers;
    private final Connection.@Nullable Responder responder;
    private final Connection.@Nullable Requester requester;
    private boolean wasConnected;

    public ManualTarget(
            Reach reach,
            InetAddress address,
            QpNumbers numbers,
            Connection.@Nullable Responder responder,
            Connection.@Nullable Requester requester) {
        this.reach = reach;
        this.address = address;
        this.numbers = numbers;
        this.responder = responder;
        this.requester = requester;
    }

    @Override
    public Connection connect(String scenario) throws IOException, InterruptedException {
        if (wasConnected && !reach.reset().exists()) {
            throw new Untestable("They need a new QP. Give --reset a command that resets the device.");
        }
        wasConnected = true;
        if (reach.reset().exists()) {
            reach.prepare(scenario);
        }
        return new Connection(
                numbers.own(reach.gidToward(address)),
                numbers.peer(Gid.of(address)),
                reach.link().mtu(),
                responder,
                requester);
    }

    @Override
    public Renewal renewal() {
        return reach.reset().exists() ? Renewal.FOR_EACH_SCENARIO : Renewal.NEVER;
    }

    @Override
    public void close() {}
}
