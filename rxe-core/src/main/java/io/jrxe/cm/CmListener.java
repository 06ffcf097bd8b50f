package io.jrxe.cm;

import io.jrxe.observe.Cause;
import io.jrxe.verbs.Gid;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.ConnectionParams;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A listening CM ID: its address, its backlog, and how it makes an ID for each request. */
public final class CmListener {
    /** Which of the requests for its port a listener takes. */
    public interface Scope {
        /**
         * Whether a request for the address {@code named} is for this listener. A requester can name any address, so
         * the packet must also have arrived at that address, or have come from this host.
         */
        boolean serves(Gid named, Gid arrivedAt, boolean fromThisHost);

        /** The entry of the GID table that answers a request which came to a rendezvous address. */
        default Gid rendezvousSource(Gid named, Gid firstIpv4) {
            return firstIpv4;
        }

        /** One address, or every address if that is null. */
        static Scope of(@Nullable Gid address) {
            return (named, arrivedAt, fromThisHost) ->
                    address == null || (address.equals(named) && (fromThisHost || address.equals(arrivedAt)));
        }
    }

    private final Scope scope;
    private final int backlog;
    private final CmIdOptions options;
    private final Function<CmExchange, CmIdOwner> ownerFactory;
    private int unanswered;

    /** {@code ownerFactory} makes the owner of a new request. */
    public CmListener(Scope scope, int backlog, CmIdOptions options, Function<CmExchange, CmIdOwner> ownerFactory) {
        this.scope = scope;
        this.backlog = backlog;
        this.options = options;
        this.ownerFactory = ownerFactory;
    }

    Scope scope() {
        return scope;
    }

    int flowOwner() {
        return options.flowOwner();
    }

    boolean isFull() {
        return unanswered >= backlog;
    }

    CmIdOptions optionsForRequest() {
        return options.copy();
    }

    void addRequest(CmExchange request, ConnectionParams peerParams) {
        unanswered++;
        request.setOwner(ownerFactory.apply(request), () -> unanswered--);
        CmAddressPair addresses = request.addresses();
        request.report(CmEventData.of(
                CmEvent.Type.CONNECT_REQUEST,
                Cause.of("The peer at %s asks for %s.", addresses, addresses.service()),
                peerParams));
    }
}
