// Jolt's CharacterVirtual, stepped by ExtendedUpdate with stairs and sticking to the floor, without locks or listeners.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/HeightFieldShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include "level.h"

using namespace JPH;

namespace {

struct OneLayer : BroadPhaseLayerInterface {
    uint GetNumBroadPhaseLayers() const override { return 1; }
    BroadPhaseLayer GetBroadPhaseLayer(ObjectLayer) const override { return BroadPhaseLayer(0); }
};

struct World {
    OneLayer layers;
    ObjectVsBroadPhaseLayerFilter broad_filter;
    ObjectLayerPairFilter pair_filter;
    PhysicsSystem system;
    TempAllocatorImpl scratch{1 << 20};
    Array<Ref<CharacterVirtual>> characters;
    CharacterVirtual::ExtendedUpdateSettings settings;
    float middle;
};

Ref<Shape> terrain(const Level &level) {
    int side = level.side;
    float corner = (1 - side) / 2.0f;
    if (!level.as_mesh) {
        return HeightFieldShapeSettings(level.heights, Vec3(corner, 0, corner), Vec3::sReplicate(1), side).Create().Get();
    }
    VertexList vertices;
    IndexedTriangleList faces;
    for (int at = 0; at < side * side; at++) {
        vertices.push_back(Float3(corner + at % side, level.heights[at], corner + at / side));
        if (at % side < side - 1 && at / side < side - 1) {
            faces.push_back(IndexedTriangle(at, at + side, at + 1));
            faces.push_back(IndexedTriangle(at + 1, at + side, at + side + 1));
        }
    }
    return MeshShapeSettings(vertices, faces).Create().Get();
}

}  // namespace

void *peer_open(const Level *level, const Walker *walkers, int32_t count) {
    if (!Factory::sInstance) {
        RegisterDefaultAllocator();
        Factory::sInstance = new Factory();
        RegisterTypes();
    }
    auto *world = new World();
    world->system.Init(level->block_count + 1, 0, 1024, 1024, world->layers, world->broad_filter, world->pair_filter);
    BodyInterface &bodies = world->system.GetBodyInterfaceNoLock();
    BodyIDVector ids;
    auto add = [&](const Shape *shape, Vec3 position, Quat turn) {
        ids.push_back(bodies.CreateBody(BodyCreationSettings(shape, position, turn, EMotionType::Static, 0))->GetID());
    };
    add(terrain(*level), Vec3::sZero(), Quat::sIdentity());
    for (const Block *block = level->blocks; block < level->blocks + level->block_count; block++) {
        Vec3 center(block->center[0], block->center[1], block->center[2]);
        Vec3 half(block->half[0], block->half[1], block->half[2]);
        float rounding = std::min(cDefaultConvexRadius, half.ReduceMin() / 2);
        add(new BoxShape(half, rounding), center, Quat::sRotation(Vec3::sAxisY(), block->radians));
    }
    bodies.AddBodiesFinalize(ids.data(), ids.size(), bodies.AddBodiesPrepare(ids.data(), ids.size()), EActivation::DontActivate);
    world->system.OptimizeBroadPhase();

    CharacterVirtualSettings settings;
    world->middle = level->height / 2;
    settings.mShape = new CapsuleShape(world->middle - level->radius, level->radius);
    settings.mMaxSlopeAngle = DegreesToRadians(45);
    settings.mSupportingVolume = Plane(Vec3::sAxisY(), world->middle - level->radius);
    world->settings.mStickToFloorStepDown = Vec3(0, -level->step, 0);
    world->settings.mWalkStairsStepUp = Vec3(0, level->step, 0);
    for (const Walker *walker = walkers; walker < walkers + count; walker++) {
        Vec3 position(walker->feet[0], walker->feet[1] + world->middle, walker->feet[2]);
        world->characters.push_back(new CharacterVirtual(&settings, position, Quat::sIdentity(), &world->system));
    }
    return world;
}

void peer_step(void *opened, Walker *walkers, int32_t count, float seconds) {
    auto *world = static_cast<World *>(opened);
    Vec3 gravity(0, -9.81f, 0);
    for (int32_t index = 0; index < count; index++) {
        CharacterVirtual &character = *world->characters[index];
        Walker &walker = walkers[index];
        bool stands = character.GetGroundState() == CharacterBase::EGroundState::OnGround;
        float rise = stands ? 0 : character.GetLinearVelocity().GetY();
        character.SetLinearVelocity(Vec3(walker.velocity[0], rise, walker.velocity[1]) + gravity * seconds);
        character.ExtendedUpdate(seconds, gravity, world->settings, {}, {}, {}, {}, world->scratch);
        Vec3 position = character.GetPosition();
        walker.feet[0] = position.GetX();
        walker.feet[1] = position.GetY() - world->middle;
        walker.feet[2] = position.GetZ();
        walker.grounded = character.IsSupported();
    }
}
