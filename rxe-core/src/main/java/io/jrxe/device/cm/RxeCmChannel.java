package io.jrxe.device.cm;

import io.jrxe.cm.CmIdOptions;
import io.jrxe.device.channel.RxeEventChannel;
import io.jrxe.verbs.cm.CmChannel;
import io.jrxe.verbs.cm.CmEvent;
import io.jrxe.verbs.cm.CmId;
import io.jrxe.verbs.cm.PortSpace;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A CM event channel. */
public final class RxeCmChannel extends RxeEventChannel<CmEvent> implements CmChannel {
    private final CmService service;

    public RxeCmChannel(CmService service) {
        super(service.runtime(), "the CM channel");
        this.service = service;
    }

    @Override
    public CmId createId(PortSpace space) {
        Objects.requireNonNull(space, "space");
        return service.runtime().create("CM ID", () -> new RxeCmId(service, this, space, new CmIdOptions()));
    }

    @Override
    protected void onRead(CmEvent event) {
        if (event.type() == CmEvent.Type.CONNECT_REQUEST) {
            ((RxeCmEvent) event).id().leaveBacklog();
        }
    }

    /** Removes and returns the waiting events of an ID, and the requests to it. Called under the lock. */
    List<RxeCmEvent> takeEventsOf(CmId id) {
        List<RxeCmEvent> taken = new ArrayList<>();
        waiting()
                .removeIf(event ->
                        (id.equals(event.id()) || id.equals(event.listener())) && taken.add((RxeCmEvent) event));
        return taken;
    }
}
