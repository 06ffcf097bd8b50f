package io.jrxe.daemon.ucma;

import io.jrxe.daemon.abi.Shim;
import io.jrxe.daemon.client.Call;
import io.jrxe.daemon.client.Client;
import io.jrxe.daemon.client.EventQueue;
import io.jrxe.daemon.client.Limit;
import io.jrxe.daemon.client.OpenFile;
import io.jrxe.daemon.client.OpenFiles;
import io.jrxe.daemon.client.Quota;
import io.jrxe.daemon.linux.Errno;
import io.jrxe.daemon.stack.Stack;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the IDs of one ucma file share: their process, their limits and their events (Linux: ucma_file). */
final class CmFileContext {
    final Client client;
    final Stack stack;
    final Quota quota;
    final CmHandles handles;
    final Map<Integer, UserCmId> ids = new LinkedHashMap<>();
    final Map<Integer, Membership> memberships = new HashMap<>();

    /** Whether the program has read no event since it left a CONNECT_RESPONSE unread for long. */
    boolean isLeftUnread;

    private final EventQueue<UserCmEvent> events;

    CmFileContext(OpenFiles files, OpenFile file, CmHandles handles, Call call) {
        this.client = call.client();
        this.stack = client.stack();
        this.quota = files.quota().forFile();
        this.handles = handles;
        this.events = new EventQueue<>(files, file, Shim.Kind.UCMA, quota, call);
    }

    UserCmId id(int number) {
        UserCmId id = ids.get(number);
        if (id == null) {
            throw new Errno(Errno.ENOENT, "This channel has no CM ID " + number + ".");
        }
        return id;
    }

    /** The ID that an unread CONNECT_REQUEST would have shown the program, or null for any other event. */
    @Nullable
    UserCmId unseenRequestOf(UserCmEvent event) {
        UserCmId id = event.isRequest() ? ids.get(event.idNumber()) : null;
        return id != null && id.userHandle == 0 && id.exchange != null ? id : null;
    }

    /** The caller has checked for room. */
    void add(UserCmId id) {
        ids.put(id.number, id);
        quota.add(Limit.CM_IDS, 1);
    }

    void remove(UserCmId id) {
        ids.remove(id.number);
        quota.add(Limit.CM_IDS, -1);
    }

    /** The caller has checked for room. */
    void add(Membership membership) {
        memberships.put(membership.number, membership);
        quota.add(Limit.GROUPS, 1);
    }

    void remove(Membership membership) {
        memberships.remove(membership.number);
        quota.add(Limit.GROUPS, -1);
    }

    /** An exchange gives only a few events, so only the commands that give one check for room. */
    void report(UserCmEvent event) {
        event.subject().eventsUnread++;
        events.add(event);
    }

    UserCmEvent oldestEvent() {
        return events.peek();
    }

    void onOldestEventRead(Call call) {
        EventSubject subject = events.peek().subject();
        subject.eventsUnread--;
        subject.eventsRead++;
        isLeftUnread = false;
        events.removeOldest(call);
    }

    /** Removes and returns the unread events of some subjects. */
    List<UserCmEvent> withdraw(Collection<? extends EventSubject> subjects, Call call) {
        if (subjects.stream().allMatch(subject -> subject.eventsUnread == 0)) {
            return List.of();
        }
        subjects.forEach(subject -> subject.eventsUnread = 0);
        return events.withdraw(event -> subjects.contains(event.subject()), call);
    }

    void closeEvents() {
        events.close();
    }
}
