/* A treap: a search tree by address, and a heap by a hash of it. Clients keep very many tiny
 * blocks, and every pointer of every call is looked up. */
#include "compat/blocks.h"

#include <stdlib.h>

static memory_block *root;

static uint64_t block_priority(const memory_block *node) {
    uint64_t bits = (uintptr_t)node->start * UINT64_C(0x9e3779b97f4a7c15);
    return (bits ^ bits >> 32) * UINT64_C(0xd6e8feb86659fd93);
}

static int side_of(const memory_block *node, const void *address) {
    return (uintptr_t)address > (uintptr_t)node->start;
}

static void tree_insert(memory_block *fresh) {
    memory_block **link = &root;
    while (*link && block_priority(*link) > block_priority(fresh))
        link = &(*link)->children[side_of(*link, fresh->start)];
    /* What hung there is split by address into the new node's two subtrees. */
    memory_block *rest = *link, **ends[2] = {&fresh->children[0], &fresh->children[1]};
    *link = fresh;
    while (rest) {
        int side = side_of(fresh, rest->start);
        *ends[side] = rest;
        ends[side] = &rest->children[!side];
        rest = *ends[side];
    }
    *ends[0] = *ends[1] = NULL;
}

static void tree_remove(const memory_block *dead) {
    memory_block **link = &root, *halves[2] = {dead->children[0], dead->children[1]};
    while (*link != dead)
        link = &(*link)->children[side_of(*link, dead->start)];
    while (halves[0] && halves[1]) {
        int side = block_priority(halves[1]) > block_priority(halves[0]);
        *link = halves[side];
        link = &halves[side]->children[!side];
        halves[side] = *link;
    }
    *link = halves[0] ? halves[0] : halves[1];
}

memory_block *block_find(const void *address) {
    memory_block *node = root;
    while (node && (uintptr_t)address - (uintptr_t)node->start >= (uint64_t)node->bytes)
        node = node->children[side_of(node, address)];
    return node;
}

memory_block *block_create(device *where, int64_t bytes) {
    if (!recording_allows("allocating memory by its address"))
        return NULL;
    memory_block *fresh = host_allocate(sizeof *fresh);
    char *start = fresh ? device_allocate(where, bytes) : NULL;
    if (start && device_zero(where, start, bytes)) {
        *fresh = (memory_block){.start = start, .bytes = bytes, .device = where};
        tree_insert(fresh);
        return fresh;
    }
    if (start)
        device_release(where, start, bytes);
    free(fresh);
    return NULL;
}

bool block_destroy(memory_block *dead) {
    tree_remove(dead);
    /* The stream may be gone by now, so this waits for them all. */
    if (dead->stream && !device_sync(dead->device)) {
        tree_insert(dead);
        return false;
    }
    device_release(dead->device, dead->start, dead->bytes);
    free(dead);
    return true;
}

bool block_share(memory_block *used, void *stream) {
    if (used->stream != stream && !device_order(used->device, stream, true))
        return false;
    used->stream = stream;
    return true;
}
