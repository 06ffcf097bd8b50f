/*
 * Point-to-point, collective and one-sided MPI, at sizes on both sides of the eager limits. Every word that arrives is
 * checked, and a wrong one aborts the job.
 */
#include <mpi/mpi.h> /* where Debian has it for tools that know nothing of mpicc */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGE_WORDS = 40000, MAX_RANKS = 16, TICKETS = 5, MAX_DRAWS = MAX_RANKS * TICKETS };

static int rank, ranks;

static void require(int holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "rank %d: wrong %s\n", rank, what);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static uint64_t word_of(int from, int to, int index)
{
    return ((uint64_t) (from + 1) << 56) + ((uint64_t) (to + 1) << 48) + (uint64_t) index * 2654435761U;
}

static uint64_t *new_words(int count)
{
    uint64_t *words = calloc(count, sizeof *words);
    if (!words)
        abort();
    return words;
}

static uint64_t *new_message(int to, int count)
{
    uint64_t *words = new_words(count);
    for (int i = 0; i < count; i++)
        words[i] = word_of(rank, to, i);
    return words;
}

static void check_message(const uint64_t *words, int from, int to, int count, const char *what)
{
    for (int i = 0; i < count; i++)
        require(words[i] == word_of(from, to, i), what);
}

/* The buffers are new each time, so the library's registration cache sees memory come and go. */
static void send_between_all_pairs(int count)
{
    uint64_t *out[MAX_RANKS], *in[MAX_RANKS];
    MPI_Request sends[MAX_RANKS], receives[MAX_RANKS];
    int peers = ranks;
    for (int peer = 0; peer < peers; peer++) {
        out[peer] = new_message(peer, count);
        in[peer] = new_words(count);
        MPI_Irecv(in[peer], count, MPI_UINT64_T, peer, 0, MPI_COMM_WORLD, &receives[peer]);
        MPI_Isend(out[peer], count, MPI_UINT64_T, peer, 0, MPI_COMM_WORLD, &sends[peer]);
    }
    for (int peer = 0; peer < peers; peer++) {
        MPI_Wait(&sends[peer], MPI_STATUS_IGNORE);
        MPI_Wait(&receives[peer], MPI_STATUS_IGNORE);
        check_message(in[peer], peer, rank, count, "message");
        free(out[peer]);
        free(in[peer]);
    }
}

static void reduce_and_broadcast(void)
{
    uint64_t *mine = new_message(0, LARGE_WORDS), *greatest = new_words(LARGE_WORDS);
    MPI_Reduce(mine, greatest, LARGE_WORDS, MPI_UINT64_T, MPI_MAX, 0, MPI_COMM_WORLD);
    MPI_Bcast(greatest, LARGE_WORDS, MPI_UINT64_T, 0, MPI_COMM_WORLD);
    check_message(greatest, ranks - 1, 0, LARGE_WORDS, "reduction");
    free(mine);
    free(greatest);
}

/* The ranks fill the hosts in turn, so the opposite rank is on the other of two hosts. */
static void put_and_get_back(void)
{
    int opposite = ranks - 1 - rank;
    uint64_t *exposed = new_words(LARGE_WORDS), *out = new_message(opposite, LARGE_WORDS);
    uint64_t *back = new_words(LARGE_WORDS);
    MPI_Win window;
    MPI_Win_create(exposed, LARGE_WORDS * sizeof *exposed, sizeof *exposed, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, LARGE_WORDS, MPI_UINT64_T, opposite, 0, LARGE_WORDS, MPI_UINT64_T, window);
    MPI_Win_fence(0, window);
    MPI_Get(back, LARGE_WORDS, MPI_UINT64_T, opposite, 0, LARGE_WORDS, MPI_UINT64_T, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    MPI_Win_free(&window);
    check_message(exposed, opposite, rank, LARGE_WORDS, "put");
    check_message(back, rank, opposite, LARGE_WORDS, "get");
    free(exposed);
    free(out);
    free(back);
}

/* If the additions are atomic, each number is drawn exactly once. */
static void draw_tickets(void)
{
    uint64_t *next = new_words(1), one = 1, ticket = 0;
    int draws[MAX_DRAWS] = {0};
    MPI_Win window;
    MPI_Win_create(next, sizeof *next, sizeof *next, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    for (int i = 0; i < TICKETS; i++) {
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
        MPI_Fetch_and_op(&one, &ticket, MPI_UINT64_T, 0, 0, MPI_SUM, window);
        MPI_Win_unlock(0, window);
        draws[ticket % MAX_DRAWS]++;
    }
    MPI_Allreduce(MPI_IN_PLACE, draws, MAX_DRAWS, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Win_free(&window);
    for (int i = 0; i < ranks * TICKETS; i++)
        require(draws[i] == 1, "ticket");
    free(next);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    require(ranks <= MAX_RANKS, "number of ranks");
    if (rank == 0)
        require(puts("started") >= 0 && fflush(stdout) == 0, "output");
    send_between_all_pairs(1);
    send_between_all_pairs(700);
    send_between_all_pairs(LARGE_WORDS);
    reduce_and_broadcast();
    put_and_get_back();
    draw_tickets();
    MPI_Finalize();
    if (rank == 0)
        printf("%d ranks agree\n", ranks);
    return 0;
}
