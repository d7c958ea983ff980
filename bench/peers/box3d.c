// Box3D's capsule mover, used as its documentation says: gather the planes, solve them, cast the move, and repeat.
// The capsule floats a step above the feet, and one ray finds the ground. That is how it climbs stairs.
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include <box3d/box3d.h>

#include "level.h"

enum { MOST_PLANES = 8, MOST_ROUNDS = 5 };
static const float AT_REST = 0.01f;

typedef struct {
    b3WorldId id;
    b3Capsule capsule;
    float step;
    float *rises;
} World;

typedef struct {
    b3CollisionPlane planes[MOST_PLANES];
    int count;
} Planes;

static void add_terrain(b3WorldId world, const Level *level) {
    int side = level->side;
    b3BodyDef body = b3DefaultBodyDef();
    b3ShapeDef shape = b3DefaultShapeDef();
    b3Vec3 one = {1, 1, 1};
    body.position = (b3Pos){(1 - side) / 2.0f, 0, (1 - side) / 2.0f};
    if (!level->as_mesh) {
        b3HeightFieldDef field = {.heights = (float *)level->heights, .scale = one, .countX = side, .countZ = side};
        field.globalMinimumHeight = -8;
        field.globalMaximumHeight = 8;
        b3CreateHeightFieldShape(b3CreateBody(world, &body), &shape, b3CreateHeightField(&field));
        return;
    }
    b3MeshDef mesh = {.vertexCount = side * side, .useMedianSplit = true, .identifyEdges = true};
    mesh.vertices = malloc(sizeof(b3Vec3) * side * side);
    mesh.indices = malloc(sizeof(int32_t) * 6 * side * side);
    for (int at = 0; at < side * side; at++) {
        mesh.vertices[at] = (b3Vec3){at % side, level->heights[at], at / side};
        if (at % side < side - 1 && at / side < side - 1) {
            int32_t corners[6] = {at, at + side, at + 1, at + 1, at + side, at + side + 1};
            for (int k = 0; k < 6; k++) mesh.indices[3 * mesh.triangleCount + k] = corners[k];
            mesh.triangleCount += 2;
        }
    }
    b3CreateMeshShape(b3CreateBody(world, &body), &shape, b3CreateMesh(&mesh, NULL, 0), one);
}

void *peer_open(const Level *level, const Walker *walkers, int32_t count) {
    b3WorldDef definition = b3DefaultWorldDef();
    World *world = malloc(sizeof(World));
    world->id = b3CreateWorld(&definition);
    world->step = level->step;
    world->rises = calloc(count, sizeof(float));
    world->capsule.center1 = (b3Vec3){0, level->step + level->radius, 0};
    world->capsule.center2 = (b3Vec3){0, level->height - level->radius, 0};
    world->capsule.radius = level->radius;
    add_terrain(world->id, level);
    for (const Block *block = level->blocks; block < level->blocks + level->block_count; block++) {
        b3BodyDef body = b3DefaultBodyDef();
        b3ShapeDef shape = b3DefaultShapeDef();
        body.position = (b3Pos){block->center[0], block->center[1], block->center[2]};
        body.rotation = b3MakeQuatFromAxisAngle((b3Vec3){0, 1, 0}, block->radians);
        b3BoxHull hull = b3MakeBoxHull(block->half[0], block->half[1], block->half[2]);
        b3CreateHullShape(b3CreateBody(world->id, &body), &shape, &hull.base);
    }
    b3World_RebuildStaticTree(world->id);
    return world;
}

static bool gather(b3ShapeId shape, const b3PlaneResult *found, int count, void *context) {
    Planes *planes = context;
    for (int k = 0; k < count && planes->count < MOST_PLANES; k++) {
        planes->planes[planes->count++] = (b3CollisionPlane){found[k].plane, FLT_MAX, 0, true};
    }
    return true;
}

void peer_step(void *opened, Walker *walkers, int32_t count, float seconds) {
    World *world = opened;
    b3QueryFilter filter = b3DefaultQueryFilter();
    for (int32_t index = 0; index < count; index++) {
        Walker *walker = walkers + index;
        float *rise = world->rises + index;
        b3Vec3 feet = {walker->feet[0], walker->feet[1], walker->feet[2]};

        float above = world->capsule.center1.y;
        float below = walker->grounded ? world->step : -*rise * seconds;
        b3Vec3 top = {feet.x, feet.y + above, feet.z};
        b3RayResult ground = b3World_CastRayClosest(world->id, top, (b3Vec3){0, -above - below, 0}, filter);
        walker->grounded = ground.hit;
        *rise = ground.hit ? 0 : *rise - 9.81f * seconds;
        b3Vec3 target = b3MulAdd(feet, seconds, (b3Vec3){walker->velocity[0], *rise, walker->velocity[1]});
        if (ground.hit) target.y = ground.point.y;

        for (int round = 0; round < MOST_ROUNDS; round++) {
            Planes planes;
            planes.count = 0;
            b3World_CollideMover(world->id, feet, &world->capsule, filter, gather, &planes);
            b3Vec3 move = b3SolvePlanes(b3Sub(target, feet), planes.planes, planes.count).delta;
            float share = b3World_CastMover(world->id, feet, &world->capsule, move, filter, NULL, NULL);
            feet = b3MulAdd(feet, share, move);
            if (share == 1 || b3LengthSquared(move) * share * share < AT_REST * AT_REST) break;
        }
        walker->feet[0] = feet.x;
        walker->feet[1] = feet.y;
        walker->feet[2] = feet.z;
    }
}
