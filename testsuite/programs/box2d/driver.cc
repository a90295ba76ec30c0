// A pyramid of boxes, and balls and boxes dropped on a bridge of planks, after Box2D's testbed.
#include "../../workload.h"
#include "box2d/box2d.h"

static float jitter(float size)
{
    return size * (next_random() / 1073741824.0f - 1);
}

static b2Body *add_ground(b2World &world)
{
    b2BodyDef def;
    b2Body *ground = world.CreateBody(&def);
    b2EdgeShape edge;
    edge.SetTwoSided(b2Vec2(-60, 0), b2Vec2(60, 0));
    ground->CreateFixture(&edge, 0);
    return ground;
}

static b2Body *add_body(b2World &world, const b2Shape &shape, float x, float y, float density)
{
    b2BodyDef def;
    def.type = b2_dynamicBody;
    def.position.Set(x, y);
    b2Body *body = world.CreateBody(&def);
    body->CreateFixture(&shape, density);
    return body;
}

static uint64_t simulate(b2World &world, int steps, int velocity_iterations,
                         int position_iterations)
{
    world.SetAllowSleeping(false);
    for (int i = 0; i < steps; i++)
        world.Step(1.0f / 60, velocity_iterations, position_iterations);
    uint64_t sum = 0;
    for (const b2Body *body = world.GetBodyList(); body; body = body->GetNext())
        sum = checksum(sum, &body->GetTransform(), sizeof(b2Transform));
    return sum;
}

static uint64_t pyramid()
{
    b2World world(b2Vec2(0, -10));
    add_ground(world);
    b2PolygonShape box;
    box.SetAsBox(0.5f, 0.5f);
    for (int row = 0; row < 20; row++)
        for (int i = row; i < 20; i++)
            add_body(world, box, 1.125f * i - 0.5625f * row - 7 + jitter(0.02f),
                     0.75f + 1.25f * row, 5);
    return simulate(world, 300, 8, 3);
}

static uint64_t bridge()
{
    b2World world(b2Vec2(0, -10));
    b2Body *ground = add_ground(world), *previous = ground;
    b2PolygonShape plank, box;
    plank.SetAsBox(0.5f, 0.125f);
    box.SetAsBox(0.4f, 0.3f);
    b2CircleShape ball;
    ball.m_radius = 0.4f;
    b2RevoluteJointDef hinge;
    for (int i = 0; i <= 30; i++) {
        b2Body *next = i < 30 ? add_body(world, plank, i - 14.5f, 5, 20) : ground;
        hinge.Initialize(previous, next, b2Vec2(i - 15.0f, 5));
        world.CreateJoint(&hinge);
        previous = next;
    }
    for (int i = 0; i < 150; i++) {
        const b2Shape &shape = i % 3 ? static_cast<b2Shape &>(ball) : box;
        // NOLINTNEXTLINE(bugprone-integer-division): the quotient is a row
        add_body(world, shape, i % 15 * 1.2f - 9 + jitter(0.1f), 7 + i / 15 * 1.2f, 1);
    }
    return simulate(world, 500, 6, 2);
}

int main(int argc, char **argv)
{
    seed_from(argc, argv);
    uint64_t sum = pyramid();
    sum += bridge();
    printf("%llx\n", static_cast<unsigned long long>(sum));
}
