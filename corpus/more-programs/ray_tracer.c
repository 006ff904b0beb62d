/* Traces spheres over a chequered floor, with shadows and reflections, on single-precision vectors. */
#include <stddef.h>
#include <stdint.h>

#ifndef SCALE
#define SCALE 900
#endif

int printf(const char *, ...);
float sqrtf(float);

enum { WIDTH = 48, HEIGHT = 32, SPHERES = 12, MAX_BOUNCES = 3 };

typedef struct {
    float x, y, z;
} Vector;

typedef struct {
    Vector origin, direction;
} Ray;

typedef struct {
    Vector centre, color;
    float radius, shine;
} Sphere;

typedef struct {
    float distance, shine;
    Vector normal, color;
} Hit;

static Sphere scene[SPHERES];

static Vector add(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
static Vector subtract(Vector a, Vector b) { return (Vector){a.x - b.x, a.y - b.y, a.z - b.z}; }
static Vector scale(Vector a, float k) { return (Vector){a.x * k, a.y * k, a.z * k}; }
static float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static Vector unit(Vector a) { return scale(a, 1 / sqrtf(dot(a, a))); }
static Vector along(const Ray *ray, float t) { return add(ray->origin, scale(ray->direction, t)); }

static float distance_to(const Sphere *sphere, const Ray *ray) {
    Vector offset = subtract(sphere->centre, ray->origin);
    float middle = dot(offset, ray->direction);
    float square = middle * middle - dot(offset, offset) + sphere->radius * sphere->radius;
    return square < 0 ? -1 : middle - sqrtf(square);
}

static int intersect(const Ray *ray, Hit *hit) {
    const Sphere *nearest = NULL;
    hit->distance = 100;
    for (int i = 0; i < SPHERES; i++) {
        float t = distance_to(&scene[i], ray);
        if (t > 0.001f && t < hit->distance) {
            hit->distance = t;
            nearest = &scene[i];
        }
    }
    if (nearest) {
        hit->normal = unit(subtract(along(ray, hit->distance), nearest->centre));
        hit->color = nearest->color;
        hit->shine = nearest->shine;
        return 1;
    }
    if (ray->direction.y > -0.02f)
        return 0;
    hit->distance = -ray->origin.y / ray->direction.y;
    Vector point = along(ray, hit->distance);
    hit->normal = (Vector){0, 1, 0};
    hit->color = ((int)(point.x + 1000) + (int)(point.z + 1000)) % 2 ? (Vector){1, 1, 1} : (Vector){0.2f, 0.2f, 0.3f};
    hit->shine = 0;
    return 1;
}

static Vector trace(Ray ray, Vector light, int bounces) {
    Hit hit, blocker;
    if (!intersect(&ray, &hit))
        return (Vector){0.4f, 0.6f, 0.9f};
    Vector point = along(&ray, hit.distance);
    Ray shadow = {point, light};
    float lit = dot(hit.normal, light);
    if (lit < 0 || intersect(&shadow, &blocker))
        lit = 0;
    Vector color = scale(hit.color, 0.1f + 0.9f * lit);
    if (hit.shine > 0 && bounces < MAX_BOUNCES) {
        Ray mirrored = {point, subtract(ray.direction, scale(hit.normal, 2 * dot(ray.direction, hit.normal)))};
        color = add(scale(color, 1 - hit.shine), scale(trace(mirrored, light, bounces + 1), hit.shine));
    }
    return color;
}

static unsigned level(float x) { return x >= 1 ? 255 : (unsigned)(x * 255); }

int main(void) {
    for (int i = 0; i < SPHERES; i++) {
        float k = (float)i;
        scene[i] = (Sphere){{(float)(i % 4) * 2 - 3, 0.8f, 4 + (float)(i / 4) * 2},
                            {k / SPHERES, 1 - k / SPHERES, 0.5f}, 0.5f + k / 40, (float)(i % 3) / 3};
    }
    uint64_t sum = 0;
    for (int it = 0; it < SCALE; it++) {
        Vector light = unit((Vector){(float)(it % 20 - 10), 12, -5});
        for (int y = 0; y < HEIGHT; y++) {
            for (int x = 0; x < WIDTH; x++) {
                Vector direction = {(float)(x - WIDTH / 2), (float)(HEIGHT / 4 - y), WIDTH * 0.8f};
                Vector color = trace((Ray){{0, 2.5f, (float)(it % 7) / 4 - 1}, unit(direction)}, light, 0);
                sum = sum * 3 + (level(color.x) << 16 | level(color.y) << 8 | level(color.z));
            }
        }
    }
    printf("%llu\n", (unsigned long long)sum);
    return 0;
}
