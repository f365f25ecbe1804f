/* Makes random nested datatypes, and prints a digest of their sizes, bounds and packed bytes. An argument prints each. */
#include <mpi.h>
#include <stdio.h>

enum { TYPES = 1000, IN_A_LINE = 100, MIDDLE = 1 << 17 };

static unsigned long seed = 1, digest;
static int verbose;

static int draw(int least, int most) {
    seed = seed * 6364136223846793005 + 1442695040888963407;
    return least + (seed >> 33) % (most - least + 1);
}

static void note(long value) { digest = digest * 1000003 + value; }

static void free_derived(MPI_Datatype type) {
    int unused, combiner;
    MPI_Type_get_envelope(type, &unused, &unused, &unused, &combiner);
    if (combiner != MPI_COMBINER_NAMED)
        MPI_Type_free(&type);
}

/* Nothing in a struct is resized: the standard then lets that member alone set the bounds, and MPICH 4 does not. */
static MPI_Datatype random_type(int depth, int in_struct) {
    const MPI_Datatype basics[] = {MPI_CHAR, MPI_SHORT, MPI_INT, MPI_DOUBLE, MPI_SHORT_INT, MPI_DOUBLE_INT};
    if (depth == 0) {
        int which = draw(0, 5);
        if (verbose)
            printf("basic%d ", which);
        return basics[which];
    }
    int kind = draw(0, in_struct ? 7 : 9), count = draw(1, 3), lengths[3], places[3], sizes[2], parts[2], starts[2];
    MPI_Datatype made, inner[3] = {random_type(depth - 1, in_struct || kind == 7)};
    MPI_Aint bytes[3];
    for (int i = 0; i < 3; i++)
        lengths[i] = draw(i == 0, 2), places[i] = draw(-4, 4), bytes[i] = 8 * draw(-6, 6);
    for (int i = 0; i < 2; i++)
        sizes[i] = draw(2, 3), parts[i] = draw(1, 2), starts[i] = draw(0, sizes[i] - parts[i]);
    for (int i = 1; kind == 7 && i < count; i++)
        inner[i] = random_type(draw(0, depth - 1), 1);
    if (verbose)
        printf("kind%d(%d; %d %d %d; %d %d %d; %ld %ld %ld) ", kind, count, lengths[0], lengths[1], lengths[2], places[0], places[1], places[2], bytes[0], bytes[1], bytes[2]);
    switch (kind) {
    case 0: MPI_Type_contiguous(count, *inner, &made); break;
    case 1: MPI_Type_vector(count, *lengths, *places, *inner, &made); break;
    case 2: MPI_Type_create_hvector(count, *lengths, *bytes, *inner, &made); break;
    case 3: MPI_Type_indexed(count, lengths, places, *inner, &made); break;
    case 4: MPI_Type_create_hindexed(count, lengths, bytes, *inner, &made); break;
    case 5: MPI_Type_create_indexed_block(count, *lengths, places, *inner, &made); break;
    case 6: MPI_Type_dup(*inner, &made); break;
    case 7: MPI_Type_create_struct(count, lengths, bytes, inner, &made); break;
    case 8: MPI_Type_create_subarray(2, sizes, parts, starts, count == 1 ? MPI_ORDER_C : MPI_ORDER_FORTRAN, *inner, &made); break;
    default: MPI_Type_create_resized(*inner, *bytes, 8 * count, &made);
    }
    for (int i = 0; i < (kind == 7 ? count : 1); i++)
        free_derived(inner[i]);
    return made;
}

static void examine(MPI_Datatype type) {
    static unsigned char *memory, *packed;
    if (!memory) {
        MPI_Alloc_mem(2 * MIDDLE, MPI_INFO_NULL, &memory), MPI_Alloc_mem(MIDDLE, MPI_INFO_NULL, &packed);
        for (int i = 0; i < 2 * MIDDLE; i++)
            memory[i] = i % 251;
    }
    MPI_Aint lower, extent, true_lower, true_extent;
    int size, position = 0;
    MPI_Type_commit(&type), MPI_Type_size(type, &size);
    MPI_Type_get_extent(type, &lower, &extent), MPI_Type_get_true_extent(type, &true_lower, &true_extent);
    MPI_Pack(memory + MIDDLE, 2, type, packed, MIDDLE, &position, MPI_COMM_WORLD);
    MPI_Type_free(&type);
    note(size), note(lower), note(extent), note(true_lower), note(true_extent);
    for (int i = 0; i < position; i++)
        note(packed[i]);
    if (verbose)
        printf("= %d %ld %ld %ld %ld %lx\n", size, lower, extent, true_lower, true_extent, digest), digest = 0;
}

static void print_markers(void) {
    const MPI_Datatype members[][2] = {{MPI_LB, MPI_LB}, {MPI_LB, MPI_INT}, {MPI_INT, MPI_UB}, {MPI_LB, MPI_UB}};
    for (int i = 0; i < 4; i++) {
        MPI_Datatype type;
        MPI_Aint lower, extent;
        MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){24, 8}, members[i], &type);
        MPI_Type_get_extent(type, &lower, &extent);
        MPI_Type_free(&type);
        printf("markers: %ld %ld\n", lower, extent);
    }
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    verbose = argc > 1;
    for (int i = 1; i <= TYPES && rank == 0; i++) {
        examine(random_type(draw(1, 3), 0));
        if (i % IN_A_LINE == 0)
            printf("%lx\n", digest), digest = 0;
    }
    if (rank == 0)
        print_markers();
    return MPI_Finalize();
}
