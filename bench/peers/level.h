// What the suite `world` hands to a peer, and the functions that each peer's library gives it. y is up.
#pragma once
#include <stdint.h>

typedef struct {
    float center[3];
    float half[3];
    // About y.
    float radians;
} Block;

typedef struct {
    // A square height grid with cells of 1, about the origin, row by row along z.
    const float *heights;
    int32_t side;
    // Whether to make a triangle mesh of it, and not a height field.
    int32_t as_mesh;
    const Block *blocks;
    int32_t block_count;
    float radius;
    float height;
    float step;
} Level;

typedef struct {
    float feet[3];
    // The wanted velocity along x and z.
    float velocity[2];
    int32_t grounded;
} Walker;

#ifdef __cplusplus
#define EXPORT extern "C" __attribute__((visibility("default")))
#else
#define EXPORT __attribute__((visibility("default")))
#endif

// A world with a character at each walker's feet. It lasts as long as the process.
EXPORT void *peer_open(const Level *level, const Walker *walkers, int32_t count);
// Steps every character, and writes back where it is.
EXPORT void peer_step(void *world, Walker *walkers, int32_t count, float seconds);
