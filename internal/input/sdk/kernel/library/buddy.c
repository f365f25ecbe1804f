/* A binary tree over the space, whose root is node 1. Each node holds the order of the largest free block below it: a
   block of order n has smallest << (n - 1) bytes, and 0 means that nothing is free. */
#include <alloc.h>
#include <atomic_bit.h>
#include <errno.h>
#include <string.h>

enum { smallest = 32 };

static __atomic_bit uint8_t buddy_lock;
static char *space;
static uint8_t *largest;
static unsigned top;

static size_t size_of(unsigned order) { return (size_t)(smallest / 2) << order; }
static unsigned first_node(unsigned order) { return 1u << (top - order); }

static void update_above(unsigned node, unsigned order) {
	for (; node > 1; node /= 2, order++) {
		unsigned own = largest[node], buddy = largest[node ^ 1];
		largest[node / 2] = own == order && buddy == order ? order + 1 : own > buddy ? own : buddy;
	}
}

/* Returns the node of the taken block that holds an address, or 0. The nodes below a taken one still look free. */
static unsigned taken_at(const char *address, unsigned *order) {
	if (!top || (size_t)(address - space) >= size_of(top)) return 0;
	unsigned node = first_node(1) + (size_t)(address - space) / smallest;
	for (*order = 1; node && largest[node]; node /= 2) ++*order;
	return node;
}

__weak void buddy_reset(void) {
	__dpu_lock(&buddy_lock);
	for (unsigned order = 1; order <= top; order++) memset(largest + first_node(order), order, first_node(order));
	__dpu_unlock(&buddy_lock);
}

__weak void buddy_init(size_t bytes) {
	space = mem_alloc(bytes);
	for (top = 0; size_of(top + 1) <= bytes;) top++;
	largest = mem_alloc(1u << top);
	buddy_reset();
}

__weak void *buddy_alloc(size_t bytes) {
	if (!bytes) return errno = EINVAL, NULL;
	unsigned order = 1, node = 1;
	while (order <= top && size_of(order) < bytes) order++;
	__dpu_lock(&buddy_lock);
	if (order > top || largest[1] < order) {
		__dpu_unlock(&buddy_lock);
		return errno = ENOMEM, NULL;
	}
	while (node < first_node(order)) node = 2 * node + (largest[2 * node] < order);
	largest[node] = 0;
	update_above(node, order);
	__dpu_unlock(&buddy_lock);
	return space + (node - first_node(order)) * size_of(order);
}

__weak void buddy_free(void *block) {
	__dpu_lock(&buddy_lock);
	unsigned order, node = taken_at(block, &order);
	if (node) {
		largest[node] = order;
		update_above(node, order);
	}
	__dpu_unlock(&buddy_lock);
}

__weak void *buddy_realloc(void *block, size_t bytes) {
	if (!block) return buddy_alloc(bytes);
	if (!bytes) return buddy_free(block), NULL;
	__dpu_lock(&buddy_lock);
	unsigned order, node = taken_at(block, &order);
	__dpu_unlock(&buddy_lock);
	if (!node) return errno = EINVAL, NULL;
	if (bytes <= size_of(order)) return block;
	void *larger = buddy_alloc(bytes);
	if (larger) {
		memcpy(larger, block, size_of(order));
		buddy_free(block);
	}
	return larger;
}
