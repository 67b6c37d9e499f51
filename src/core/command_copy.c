/* Copying a command with all that it points to on the host, and moving it to other memory. */
#include "core/command.h"

#include <string.h>

/* Hands out pieces of a block, or with no block only counts them. */
typedef struct carver {
    char *block;
    size_t used;
} carver;

static void *carve(carver *from, const void *contents, size_t bytes) {
    void *piece = from->block ? from->block + from->used : NULL;
    from->used += (bytes + 15) & ~(size_t)15;
    return piece && contents ? memcpy(piece, contents, bytes) : piece;
}

static const char *text_carve(carver *from, const char *text) {
    return carve(from, text, strlen(text) + 1);
}

static task *task_carve(carver *from, const task *work) {
    void *memory = carve(from, NULL, task_bytes(work));
    task *copy = memory ? task_copy_into(memory, work) : NULL;
    if (work->user) {
        user_function function = *work->user;
        function.text = text_carve(from, function.text);
        const user_function *kept = carve(from, &function, sizeof function);
        if (copy)
            copy->user = kept;
    }
    return copy;
}

static const user_kernel *kernel_carve(carver *from, user_kernel kernel) {
    void *arguments[MAX_USER_ARGUMENTS];
    for (int i = 0; i < kernel.argument_count; i++)
        arguments[i] = carve(from, kernel.arguments[i], sizeof(scalar));
    kernel.arguments =
        (void **)carve(from, (void *)arguments, (size_t)kernel.argument_count * sizeof *arguments);
    kernel.buffers =
        carve(from, kernel.buffers, (size_t)kernel.buffer_count * sizeof *kernel.buffers);
    kernel.source = text_carve(from, kernel.source);
    kernel.name = text_carve(from, kernel.name);
    return carve(from, &kernel, sizeof kernel);
}

static task *const *tasks_carve(carver *from, task *const *tasks, int count) {
    task **copies = (task **)carve(from, NULL, (size_t)count * sizeof(task *));
    for (int i = 0; i < count; i++) {
        task *copy = task_carve(from, tasks[i]);
        if (copies)
            copies[i] = copy;
    }
    return copies;
}

#define CARVE(member) copy.member = carve(from, copy.member, sizeof *copy.member)

static void command_carve(carver *from, command copy) {
    command *place = carve(from, NULL, sizeof copy);
    switch (copy.kind) {
    case COMMAND_MAP: copy.maps.tasks = tasks_carve(from, copy.maps.tasks, copy.maps.count); break;
    case COMMAND_REDUCE: copy.reduce = task_carve(from, copy.reduce); break;
    case COMMAND_SCAN: copy.scan.work = task_carve(from, copy.scan.work); break;
    case COMMAND_COMPACT: copy.compact.work = task_carve(from, copy.compact.work); break;
    case COMMAND_TALLY: copy.tally.work = task_carve(from, copy.tally.work); break;
    case COMMAND_SORT: CARVE(sort); break;
    case COMMAND_SELECT: CARVE(select); break;
    case COMMAND_SEARCH: CARVE(search); break;
    case COMMAND_STENCIL: CARVE(stencil); break;
    case COMMAND_MULTIPLY: CARVE(multiply); break;
    case COMMAND_FACTORISE: CARVE(factorise); break;
    case COMMAND_SMALL_EIGEN: CARVE(small_eigen); break;
    case COMMAND_SMALL_SOLVE: CARVE(small_solve); break;
    case COMMAND_FOURIER: CARVE(fourier); break;
    case COMMAND_CONVOLVE: CARVE(convolve); break;
    case COMMAND_ATTEND: CARVE(attend); break;
    case COMMAND_USER: copy.user = kernel_carve(from, *copy.user); break;
    default: break;
    }
    if (place)
        *place = copy;
}

size_t command_bytes(const command *order) {
    carver counter = {0};
    command_carve(&counter, *order);
    return counter.used;
}

command *command_copy_into(void *memory, const command *order) {
    command_carve(&(carver){memory}, *order);
    return memory;
}

int command_tasks(task *const **tasks, const command *order) {
    switch (order->kind) {
    case COMMAND_MAP: *tasks = order->maps.tasks; return order->maps.count;
    case COMMAND_REDUCE: *tasks = &order->reduce; return 1;
    case COMMAND_SCAN: *tasks = &order->scan.work; return 1;
    case COMMAND_COMPACT: *tasks = &order->compact.work; return 1;
    case COMMAND_TALLY: *tasks = &order->tally.work; return 1;
    default: return 0;
    }
}

/* ---- Addresses ---- */

typedef struct mapping {
    address_map *function;
    void *context;
} mapping;

/* `count` pointers of any type, in a row. */
static void move(mapping by, const void *pointers, size_t count) {
    for (char *place = (char *)pointers; count-- > 0; place += sizeof(void *)) {
        void *address = NULL;
        memcpy((void *)&address, place, sizeof address);
        address = address ? by.function(by.context, address) : NULL;
        memcpy(place, (void *)&address, sizeof address);
    }
}

#define MOVE(...) moves(by, (const void *[]){__VA_ARGS__, NULL})

static void moves(mapping by, const void *const *places) {
    while (*places)
        move(by, *places++, 1);
}

static void kernel_move(mapping by, const user_kernel *kernel) {
    for (int i = 0; i < kernel->argument_count; i++)
        move(by, kernel->arguments[i], kernel->addresses >> i & 1);
    for (int i = 0; i < kernel->buffer_count; i++)
        MOVE(&kernel->buffers[i].first);
    MOVE(&kernel->gate);
}

void command_map_addresses(command *order, address_map *function, void *context) {
    const mapping by = {function, context};
    task *const *tasks = NULL;
    for (int t = command_tasks(&tasks, order) - 1; t >= 0; t--) {
        for (int i = 0; i < tasks[t]->input_count; i++)
            MOVE(&tasks[t]->inputs[i].data);
        for (int i = 0; i < tasks[t]->output_count; i++)
            MOVE(&tasks[t]->outputs[i].data);
    }
    switch (order->kind) {
    case COMMAND_ZERO:
    case COMMAND_COPY: MOVE(&order->move.to, &order->move.from); break;
    case COMMAND_TALLY: MOVE(&order->tally.totals); break;
    case COMMAND_SORT:
        MOVE(&order->sort->rows.data, &order->sort->values, &order->sort->positions,
             &order->sort->narrow);
        break;
    case COMMAND_SELECT:
        MOVE(&order->select->rows.data, &order->select->values, &order->select->positions);
        break;
    case COMMAND_SEARCH:
        MOVE(&order->search->rows.data, &order->search->values, &order->search->positions);
        break;
    case COMMAND_STENCIL:
        MOVE(&order->stencil->input, &order->stencil->mask, &order->stencil->output);
        break;
    case COMMAND_MULTIPLY:
        MOVE(&order->multiply->a.data, &order->multiply->b.data, &order->multiply->output,
             &order->multiply->bias);
        break;
    case COMMAND_FACTORISE:
        MOVE(&order->factorise->matrix, &order->factorise->values, &order->factorise->left,
             &order->factorise->right, &order->factorise->pivots, &order->factorise->info);
        break;
    case COMMAND_SMALL_EIGEN:
        move(by, order->small_eigen->entries, COUNT_OF(order->small_eigen->entries));
        move(by, order->small_eigen->values, COUNT_OF(order->small_eigen->values));
        move(by, order->small_eigen->vectors, sizeof order->small_eigen->vectors / sizeof(void *));
        break;
    case COMMAND_SMALL_SOLVE:
        MOVE(&order->small_solve->a, &order->small_solve->b, &order->small_solve->x,
             &order->small_solve->singular);
        break;
    case COMMAND_FOURIER: MOVE(&order->fourier->input, &order->fourier->output); break;
    case COMMAND_CONVOLVE: move(by, order->convolve->data, CONVOLUTION_PARTS); break;
    case COMMAND_ATTEND:
        for (int i = 0; i < ATTENTION_PARTS; i++)
            MOVE(&order->attend->parts[i].data);
        MOVE(&order->attend->logarithms);
        break;
    case COMMAND_USER: kernel_move(by, order->user); break;
    default: break;
    }
}
