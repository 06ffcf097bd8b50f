package io.jrxe.cm;

import io.jrxe.observe.Cause;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.ConnectionParams;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A port on which requests are taken. */
public final class ListeningPort {
    private final @Nullable Gid address;
    private final int backlog;
    private final Options options;
    private final Function<Conversation, Owner> adopter;
    private int unanswered;

    /**
     * Makes a listener, on every address if {@code address} is null.
     *
     * @param adopter makes the owner of a new request
     */
    public ListeningPort(@Nullable Gid address, int backlog, Options options, Function<Conversation, Owner> adopter) {
        this.address = address;
        this.backlog = backlog;
        this.options = options;
        this.adopter = adopter;
    }

    /** The requester writes the named address, so the packet must bear it out, or else come from this host. */
    boolean serves(Gid named, Gid arrivedAt, boolean fromThisHost) {
        return address == null || (address.equals(named) && (fromThisHost || address.equals(arrivedAt)));
    }

    boolean isFull() {
        return unanswered >= backlog;
    }

    Options optionsForRequest() {
        return options.copy();
    }

    void adopt(Conversation request, ConnectionParams peerParams) {
        unanswered++;
        request.belongTo(adopter.apply(request), this);
        Way way = request.way();
        request.report(Report.of(
                CmEvent.Type.CONNECT_REQUEST, Cause.of("The peer at %s asks for %s.", way, way.service()), peerParams));
    }

    void onAnswered() {
        unanswered--;
    }
}
