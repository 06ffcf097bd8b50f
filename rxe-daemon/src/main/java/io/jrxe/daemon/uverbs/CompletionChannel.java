package io.jrxe.daemon.uverbs;

import io.jrxe.daemon.abi.Field;
import io.jrxe.daemon.abi.Shim;
import io.jrxe.daemon.abi.Uverbs;
import io.jrxe.daemon.client.Call;
import io.jrxe.daemon.client.EventQueue;
import io.jrxe.daemon.client.Limit;
import io.jrxe.daemon.client.OpenFile;
import io.jrxe.daemon.client.OpenFiles;
import io.jrxe.daemon.client.Quota;
import java.nio.ByteBuffer;

/** A completion channel. Its events are the CQs that were armed and have had a completion. */
final class CompletionChannel implements OpenFile {
    private final Quota quota;
    private final EventQueue<UserCq> queue;

    private CompletionChannel(OpenFiles files, Quota quota, Call call) {
        this.quota = quota;
        this.queue = new EventQueue<>(files, this, Shim.Kind.COMPLETION_EVENTS, quota, call);
    }

    /** Has the reply pass a new one. */
    static CompletionChannel open(OpenFiles files, Quota quota, Call call) {
        quota.checkRoom(Limit.COMPLETION_CHANNELS);
        var channel = new CompletionChannel(files, quota, call);
        quota.add(Limit.COMPLETION_CHANNELS, 1);
        return channel;
    }

    /** Returns false if too many events are unread. */
    boolean add(UserCq cq) {
        boolean hasRoom = quota.hasRoom(Limit.UNREAD_EVENTS);
        if (hasRoom) {
            queue.add(cq);
        }
        return hasRoom;
    }

    void withdraw(UserCq cq, Call call) {
        queue.withdraw(cq::equals, call);
    }

    @Override
    public int read(Call call) {
        call.name("ibv_get_cq_event");
        UserCq cq = queue.peek();
        ByteBuffer out = Field.struct(Uverbs.CompEvent.BYTES);
        Uverbs.CompEvent.CQ_HANDLE.put(out, cq.userHandle);
        int length = call.copyOut(out);
        queue.removeOldest(call);
        cq.completionEventsRead++;
        call.outcome(cq);
        return length;
    }

    @Override
    public void release() {
        queue.close();
        quota.add(Limit.COMPLETION_CHANNELS, -1);
    }
}
