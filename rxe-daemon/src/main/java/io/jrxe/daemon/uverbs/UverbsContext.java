package io.jrxe.daemon.uverbs;

import io.jrxe.daemon.client.Client;
import io.jrxe.daemon.client.Limit;
import io.jrxe.daemon.client.OpenFiles;
import io.jrxe.daemon.client.Quota;
import io.jrxe.daemon.client.Resource;
import io.jrxe.daemon.stack.Device;
import io.jrxe.daemon.stack.FlowOwner;
import io.jrxe.daemon.stack.Stack;
import io.jrxe.engine.ObjectPools;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** What the objects of one uverbs file share (Linux: ib_uverbs_file). */
final class UverbsContext {
    /** The process that opened the file. Its settings hold for all the file's objects. */
    final Client client;

    final FlowOwner owner;
    final int number;
    final Device device;
    final Stack stack;
    final OpenFiles files;
    final Quota quota;
    final RingFile rings;
    final AsyncEvents asyncEvents;
    final HandleTable<UserPd> pds;
    final HandleTable<UserMr> mrs;
    final HandleTable<UserMw> mws;
    final HandleTable<UserAh> ahs;
    final HandleTable<UserCq> cqs;
    final HandleTable<UserSrq> srqs;
    final HandleTable<UserQp> qps;
    boolean waitsForPosts;

    UverbsContext(Client client, Device device, OpenFiles files, Runnable onAsyncEventsClosed) {
        this.client = client;
        this.owner = client.owner();
        this.waitsForPosts = client.waitsForPosts();
        this.number = files.nextContextNumber();
        this.device = device;
        this.stack = device.stack();
        this.files = files;
        this.quota = files.quota().forFile();
        this.rings = new RingFile();
        this.asyncEvents = new AsyncEvents(quota, onAsyncEventsClosed);
        this.pds = new HandleTable<>(quota, Limit.PDS);
        this.mrs = new HandleTable<>(quota, Limit.MRS);
        this.mws = new HandleTable<>(quota, Limit.MWS);
        this.ahs = new HandleTable<>(quota, Limit.AHS);
        this.cqs = new HandleTable<>(quota, Limit.CQS);
        this.srqs = new HandleTable<>(quota, Limit.SRQS);
        this.qps = new HandleTable<>(quota, Limit.QPS);
    }

    ObjectPools pools() {
        return stack.engine().pools();
    }

    /** Makes a "QP" or the like, unless a limit or the fault plan fails this call. */
    <T extends UserObject> T create(Request request, String what, HandleTable<T> table, IntFunction<T> constructor) {
        client.beforeCreate(what);
        T created = table.add(constructor);
        request.call.outcome(created);
        return created;
    }

    /** Destroys an object unless others depend on it, and withdraws its unread asynchronous events. */
    <T extends UserObject> void destroy(Request request, HandleTable<T> table, T target) {
        // ACKs and READ responses that are due may need it, so they are sent first.
        stack.flush();
        pools().checkUnused(target.object(), "destroy");
        asyncEvents.withdraw(target, request.call);
        discard(table, target);
    }

    private static <T extends UserObject> void discard(HandleTable<T> table, T target) {
        target.object().destroy();
        target.onDestroyed();
        table.remove(target.handle);
    }

    Stream<Resource> resources() {
        return Stream.<Stream<? extends Resource>>of(
                        Stream.of(new Resource.Context(number, client)),
                        pds.all().stream()
                                .map(each -> new Resource.ProtectionDomain(
                                        each.pd.number(), client, number, each.pd.dependants())),
                        cqs.all().stream()
                                .map(each -> new Resource.CompletionQueue(
                                        each.cq.number(), client, number, each.capacity(), each.cq.dependants())),
                        mrs.all().stream().map(UserMr::asResource),
                        srqs.all().stream()
                                .map(each -> new Resource.SharedQueue(
                                        each.queue.number(),
                                        client,
                                        each.queue.pd().number(),
                                        () -> qpsOn(each))),
                        qps.all().stream().map(UserQp::asResource))
                .flatMap(resources -> resources);
    }

    private List<Integer> qpsOn(UserSrq srq) {
        return qps.all().stream()
                .filter(each -> each.qp.dependsOn(srq.queue))
                .map(each -> each.qp.number())
                .sorted()
                .toList();
    }

    /** Each object goes before those that it depends on. */
    void destroyAll() {
        stack.flush();
        for (HandleTable<? extends UserObject> table : List.of(qps, mws, mrs, srqs, cqs, ahs, pds)) {
            discardAll(table);
        }
    }

    private static <T extends UserObject> void discardAll(HandleTable<T> table) {
        table.all().forEach(target -> discard(table, target));
    }
}
